"""The store's keys, its damaged entries and its locks."""

import errno
import fcntl
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ser_gan.classifiers import Linear, Svm
from ser_gan.errors import InputError
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.costs import plans
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.locks import Busy, locked
from ser_gan.runtime.store import Store, digest, work_key
from ser_gan.samplers import AutoEncoderSampler
from ser_gan.tables import folds
from tests import made_up
from tests.test_damaged_files import damaged_copies

RESULT = {"a": np.arange(3.0), "b": np.ones(2)}


def test_a_digest_tells_apart_all_that_differs():
    zeros = np.zeros(4, np.float32)
    values = [
        zeros,
        zeros + 1,
        zeros.reshape(2, 2),
        zeros.view(np.int32),
        Linear(),
        Linear((1.0,)),
        Svm((1.0,)),
        1,
        "1",
    ]
    assert len({digest(value) for value in values}) == len(values)
    assert digest({"a": 1, "b": zeros}) == digest({"b": zeros.copy(), "a": 1})


def test_a_damaged_result_is_made_again(tmp_path):
    store, path = Store(str(tmp_path)), tmp_path / "key" / "result.npz"
    store.get_or_make("key", lambda checkpoint: RESULT)
    for content in damaged_copies(path.read_bytes(), 200):
        path.write_bytes(content)
        had, made = store.has("key"), []
        np.testing.assert_equal(store.get_or_make("key", lambda _, made=made: made.append(1) or RESULT), RESULT)
        assert had != bool(made)
    assert [file.name for file in path.parent.iterdir()] == ["result.npz"]


def test_a_damaged_sampler_counts_as_work_to_do(tmp_path):
    target, sampler = made_up.target(), AutoEncoderSampler(preset=made_up.AAE, random_state=0)
    fold, store = folds.cross_validation(target, target.classes, made_up.source())[0], Store(tmp_path)
    trial, key = Trial(fold, sampler, [Classify("linear", Linear())], 0), sampler.key(fold.train)
    store.get_or_make(key, lambda checkpoint: RESULT)
    assert key not in plans([trial], store.has)[trial]
    (tmp_path / key / "result.npz").write_bytes(b"")
    assert key in plans([trial], store.has)[trial]


def test_what_a_killed_writer_left_is_removed(tmp_path):
    (tmp_path / "key").mkdir()
    (tmp_path / "key" / ".partial-1234abcd.npz").touch()
    Store(tmp_path).get_or_make("key", lambda checkpoint: RESULT)
    assert [file.name for file in (tmp_path / "key").iterdir()] == ["result.npz"]


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_folder_without_locks_is_refused_before_any_work(code, tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(InputError, match=f"{tmp_path}/key: files cannot be locked there"):
        Store(tmp_path).get_or_make("key", lambda checkpoint: pytest.fail("the work began"))


def test_a_held_lock_is_busy_and_leaves_no_file(tmp_path):
    with locked(str(tmp_path / "lock"), wait=False), pytest.raises(Busy), locked(tmp_path / "lock", wait=False):
        pass
    assert not list(tmp_path.iterdir())


def test_of_several_makers_one_works_and_the_rest_wait(tmp_path):
    together, made = threading.Barrier(4), []

    def make(checkpoint):
        made.append(1)
        checkpoint.write(RESULT)  # lets the others run
        return RESULT

    def ask(_):
        together.wait()
        return Store(tmp_path).get_or_make("key", make)

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_equal(list(pool.map(ask, range(4))), [RESULT] * 4)
    assert len(made) == 1


def test_raising_the_generator_version_changes_every_key(monkeypatch):
    before = work_key("kind", 1)
    monkeypatch.setattr("ser_gan.runtime.store.GENERATOR_VERSION", 0)
    assert work_key("kind", 1) != before
