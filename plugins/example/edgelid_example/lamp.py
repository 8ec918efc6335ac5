from pathlib import Path

from edgelid import api


class Lamp(api.Sink):
    """Lights a Linux LED while the last transmission was in one language."""

    class Settings(api.Settings):
        path: Path
        language: str = "es"

    def open(self) -> None:
        self.show(lit=False)

    def send(self, event: api.Event) -> None:
        if isinstance(event, api.Report) and event.decision.final:
            self.show(lit=event.decision.language == self.settings.language)

    def show(self, lit: bool) -> None:
        try:
            self.settings.path.write_text(str(int(lit)))
        except OSError as error:
            raise api.EdgelidError(
                f"Cannot set the lamp: {error}. Name a file such as /sys/class/leds/ACT/brightness."
            ) from None
