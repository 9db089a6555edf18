import os
import signal
from pathlib import Path

import pytest


def pytest_configure():
    """A background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    """The folder with `audio/` and the reference `features/` of CREMA-D, EmoDB and LibriSpeech."""
    folder = os.environ.get("SER_GAN_DATA")
    if not folder:
        pytest.skip("needs the open corpora: set SER_GAN_DATA to the folder with audio/ and features/")
    return Path(folder)
