import numpy as np
import pytest
import soundfile

RATE_HZ = 8000
AWKWARD_NAME = '=1+1;"<img src=x onerror=alert(1)>", señal.wav'


@pytest.fixture(scope="package")
def recording(tmp_path_factory, speech):
    """Spanish, English, Spanish and English, with silence between, under an awkward name."""
    calls = [speech[language].resampled(RATE_HZ).samples for language in ("es", "en", "es", "en")]
    path = tmp_path_factory.mktemp("recordings") / AWKWARD_NAME
    soundfile.write(path, np.concatenate([np.pad(call, 2 * RATE_HZ) for call in calls]), RATE_HZ)
    return path
