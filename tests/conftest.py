import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder with `audio/` and the reference `features/` of CREMA-D, EmoDB and LibriSpeech."""
    folder = os.environ.get("SER_GAN_DATA")
    if not folder:
        pytest.skip("needs the open corpora: set SER_GAN_DATA to the folder with audio/ and features/")
    return Path(folder)
