"""What every kind of plugin has in common."""

from typing import Any

from edgelid.plugin import settings


class Plugin:
    """Subclasses declare their settings in a nested `Settings` class.

    The first setting takes the argument of a `plugin:argument` spec.
    """

    class Settings(settings.Settings):
        pass

    def __init__(self, settings: Any) -> None:
        self.settings = settings
