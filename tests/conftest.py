import os
import signal
from contextlib import nullcontext
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from ser_gan.runtime.kept_models import keeping_models


def pytest_configure():
    """A background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module", autouse=True)
def as_in_a_worker(request):
    """One BLAS thread, and each shape of model traced once, except where a module tests how models are freed."""
    with threadpool_limits(1), nullcontext() if hasattr(request.module, "FREES_MODELS") else keeping_models():
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder with `audio/` and the reference `features/` of CREMA-D, EmoDB and LibriSpeech."""
    folder = os.environ.get("SER_GAN_DATA")
    if not folder:
        pytest.skip("needs the open corpora: set SER_GAN_DATA to the folder with audio/ and features/")
    return Path(folder)
