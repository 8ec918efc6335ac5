import pytest

from edgelid import api
from edgelid_plugins.sinks.extras import require_extra


def test_a_missing_extra_is_installed_from_the_checkout():
    with pytest.raises(api.EdgelidError, match=r"pip install '\.\[mqtt\]'"):
        require_extra("mqtt", "a_module_that_is_not_installed")
