"""Whisper's embeddings, on the published weights. Where any size will do, it is whisper-tiny."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from data_prep.extraction import table_from_audio
from ser_gan import EmotionClassifier, load_model
from ser_gan.audio import FeatureSettings
from ser_gan.audio.decoding.clips import ClipReader
from ser_gan.audio.extractors import whisper
from ser_gan.audio.extractors.whisper import WhisperExtractor
from ser_gan.audio.extractors.whisper_weights import read_encoder, weights_file
from ser_gan.audio.measuring import measure_files
from ser_gan.errors import InputError
from ser_gan.models.whisper import Encoder
from ser_gan.table_files import read_table, write_table
from tests.data_prep.made_up_audio import save, save_clips, voice
from tests.experiments.conftest import refusal

TINY = FeatureSettings("whisper-tiny")


def published(model):
    return read_encoder(model, weights_file(model, None))


def steps(seconds, pitch=150):
    return (voice(seconds, pitch) * 32_768).astype(np.int16)


@pytest.fixture(scope="module")
def extractor():
    return WhisperExtractor(TINY)


@pytest.fixture(scope="module")
def other_weights(tmp_path_factory):
    """A folder with a model that differs in one value."""
    folder, weights = tmp_path_factory.mktemp("weights"), published("whisper-tiny")
    weights["conv1.bias"] = weights["conv1.bias"] + np.eye(384, dtype=np.float32)[0]
    save_file({f"encoder.{name}": tensor for name, tensor in weights.items()}, folder / "model.safetensors")
    return folder


def test_every_hidden_state_equals_that_of_transformers(shared_data):
    reference = pd.read_parquet(shared_data / "features/whisper_base_reference.parquet")
    files = [next((shared_data / "audio/emodb").rglob(f"{name}.*")) for name in reference.id]
    clips = [ClipReader().read(file, None, None, 16_000).samples for file in files]
    samples, sizes = np.concatenate(clips, dtype=np.float32) / 32_768, np.array([len(clip) for clip in clips], np.int32)
    means = Encoder(published("whisper-base"), 6).hidden_means(samples, sizes)
    np.testing.assert_allclose(means.reshape(20, -1), reference.filter(like="layer"), atol=1e-3, rtol=0)

    table, _ = table_from_audio(files[:3], "whisper-base", 16_000)
    columns = [f"layer{name.split('_')[2].removeprefix('block')}_{name.split('_')[4]}" for name in table.feature_names]
    assert {name.partition("_")[0] for name in columns} == {"layer2", "layer3", "layer4"}
    np.testing.assert_allclose(table.features, reference[columns][:3], atol=1e-3, rtol=0)


@pytest.mark.parametrize("seed", range(3))
def test_a_row_does_not_depend_on_its_batch(extractor, seed):
    random = np.random.default_rng(seed)
    sizes = np.sort([whisper.SHORTEST, *random.integers(whisper.SHORTEST, 90_000, 9)])
    clips = [steps(size / 16_000, random.uniform(80, 300)) // random.integers(1, 200) for size in sizes]
    alone = [next(extractor.measure([clip])) for clip in clips]
    np.testing.assert_allclose(list(extractor.measure(clips)), alone, atol=1e-5)


def test_a_long_clip_is_the_mean_of_equal_windows(extractor):
    first, second = steps(15.5, 100), steps(15.5, 250)
    *halves, whole = extractor.measure([first, second, np.r_[first, second]])
    np.testing.assert_allclose(whole, np.mean(halves, axis=0), atol=1e-5)
    assert abs(halves[0] - halves[1]).max() > 0.1


def test_short_and_silent_clips_are_skipped_and_shift_no_row(tmp_path, extractor):
    for name, samples in {"a": voice(0.05), "b": voice(0.5), "c": np.zeros(8000), "d": voice(0.3, 220)}.items():
        save(tmp_path / f"{name}.wav", samples)
    table, skipped = table_from_audio([tmp_path], "Whisper-Tiny", 16_000)
    assert [clip.reason for clip in skipped] == ["too short (0.050 s)", "silent"]
    np.testing.assert_allclose(table.features[::-1], list(extractor.measure([steps(0.3, 220), steps(0.5)])), atol=1e-5)


def test_workers_give_the_same_rows_quietly_and_nothing_loads_opensmile_or_torch(tmp_path):
    save_clips(tmp_path / "in", 8)
    program = """
import runpy, sys
from ser_gan.audio.extractors.whisper import WhisperExtractor
WhisperExtractor.clips_per_worker, WhisperExtractor.batch_size = 4, 2
try:
    runpy.run_module("data_prep.extract", run_name="__main__")
finally:
    assert not {"opensmile", "torch", "transformers", "tensorflow"} & set(sys.modules)
"""
    flags = ["--corpus=folder", f"--input={tmp_path}/in", f"--output={tmp_path}/t.csv", "--feature_set=whisper-tiny"]
    done = subprocess.run([sys.executable, "-c", program, *flags, "--workers=2"], capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if "Extracting" not in line]) == (0, [])
    expected, _ = table_from_audio([tmp_path / "in"], "whisper-tiny", 16_000)
    np.testing.assert_allclose(read_table(tmp_path / "t.csv").features, expected.features, atol=1e-5)


def test_the_same_weights_from_a_folder_give_the_same_columns(tmp_path, extractor):
    save_file(
        {f"encoder.{n}": tensor for n, tensor in published("whisper-tiny").items()}, tmp_path / "model.safetensors"
    )
    assert WhisperExtractor(replace(TINY, weights=str(tmp_path))).feature_names == extractor.feature_names


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_rows_from_other_weights_are_not_mixed(tmp_path, other_weights, ending):
    files = save_clips(tmp_path, 2)
    for name, settings in {"ours": TINY, "other": replace(TINY, weights=other_weights)}.items():
        write_table(tmp_path / f"{name}.{ending}", [measure_files(files, settings)[0]])
    with pytest.raises(InputError, match="measured with different weights"):
        read_table(tmp_path / f"other.{ending}").matched_to(read_table(tmp_path / f"ours.{ending}"))


def test_predict_measures_audio_as_its_models_rows_were_measured(tmp_path, other_weights, monkeypatch):
    files = [save(tmp_path / f"{n:02}.wav", voice(pitch=100 + n + 150 * (n % 2))) for n in range(20)]
    with monkeypatch.context() as earlier_release:
        earlier_release.setitem(whisper.BLOCKS, "whisper-tiny", (4,))
        table, _ = measure_files(files, replace(TINY, weights=other_weights))
    table = replace(table, labels=np.tile(["low", "high"], 10), speakers=(np.arange(20) // 4).astype(str))
    EmotionClassifier().fit(table).save(tmp_path / "m.npz")
    model = load_model(tmp_path / "m.npz", weights=other_weights)
    np.testing.assert_allclose(model.predict_proba(files), model.predict_proba(table), atol=1e-4)
    assert model.predict(files).tolist() == table.labels.tolist()
    with pytest.raises(InputError, match=r"measured with other weights .* --weights"):
        load_model(tmp_path / "m.npz").predict(files)


def test_bad_weights_and_settings_are_refused(tmp_path, other_weights):
    (tmp_path / "cut").write_bytes((other_weights / "model.safetensors").read_bytes()[:100_000])
    for settings, cause in (
        (("whisper-base", 16_000, other_weights), "does not hold the encoder of whisper-base"),
        (("whisper-tiny", 16_000, tmp_path), "model.safetensors: no such file"),
        (("whisper-tiny", 16_000, tmp_path / "cut"), "cut: is truncated"),
        (("whisper-tiny", 8_000), "16,000 Hz only"),
        (("emobase2010", 16_000, other_weights), "only with Whisper"),
    ):
        with pytest.raises(InputError, match=cause):
            WhisperExtractor(FeatureSettings(*settings))


def test_with_no_network_and_no_copy_the_error_says_what_to_do(tmp_path, monkeypatch):
    for name, value in {"HF_HUB_CACHE": os.fspath(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}.items():
        monkeypatch.setenv(name, value)
    flags = ("--corpus=folder", f"--input={save(tmp_path / 'a.wav')}", "--output=t.csv", "--feature_set=whisper-tiny")
    message = refusal("__main__", "extract", *flags, cwd=tmp_path)
    assert "huggingface.co/openai/whisper-tiny" in message and "--weights=FOLDER" in message
