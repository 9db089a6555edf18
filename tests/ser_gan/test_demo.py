import numpy as np
import pandas as pd
import pytest

from data_prep.demo_selection import demo_tables
from data_prep.extraction import table_from_audio
from ser_gan import demo
from ser_gan.table_files import read_table
from ser_gan.tables import THESIS_EMOTIONS


def test_the_demo_is_small_and_sound():
    crema_d, librispeech, emodb = map(demo.load, ("crema_d", "librispeech", "emodb"))
    assert sum((demo.FOLDER / f"{corpus}.parquet").stat().st_size for corpus in demo.TITLES) <= 15_000_000
    assert (
        sum(file.stat().st_size for file in demo.FOLDER.glob("*.parquet")) <= 40_000_000
    )  # the wheel stays under 50 MB
    assert crema_d.classes == emodb.classes == THESIS_EMOTIONS
    assert len(set(crema_d.speakers)) == 40
    assert all(int(speaker) % 3 for speaker in crema_d.speakers)
    assert len({row.tobytes() for row in crema_d.features}) == len(crema_d)
    assert not {"1076_MTI_SAD_XX", "1006_TIE_HAP_XX", "1013_WSI_SAD_XX"} & set(crema_d.ids)
    assert (len(emodb), len(librispeech) >= 2_000, librispeech.labels) == (339, True, None)
    assert (crema_d.name, crema_d.feature_set, crema_d.sample_rate) == ("demo CREMA-D", "emobase2010", 16_000)


@pytest.mark.parametrize("corpus", demo.TITLES)
def test_the_demo_is_the_stated_selection_of_the_full_tables(shared_data, corpus):
    full, table = shared_data / f"features/{corpus}.parquet", demo.load(corpus)
    expected = pd.read_parquet(full).set_index("id").loc[table.ids]
    np.testing.assert_allclose(table.features, expected[list(table.feature_names)], rtol=0.0005)
    for name, selected in demo_tables(corpus, read_table(full)).items():
        assert selected.fingerprint == read_table(demo.FOLDER / name).fingerprint


@pytest.mark.parametrize(("at", "speakers", "emotions"), [(0, 40, 6), (1, 10, 7)])
def test_both_kinds_of_features_are_of_the_same_clips_of_all_emotions(at, speakers, emotions):
    usual, embedded = demo.donors()[at], demo.donors("whisper-base")[at]
    assert (len(set(usual.speakers)), len(usual.classes)) == (speakers, emotions)
    assert sorted(zip(usual.ids, usual.labels, usual.speakers, strict=True)) == sorted(
        zip(embedded.ids, embedded.labels, embedded.speakers, strict=True)
    )


@pytest.mark.parametrize("corpus", demo.TITLES)
def test_the_bundled_embeddings_are_what_extract_gives(shared_data, corpus):
    table = demo.load(corpus, "whisper-base")
    files = [file for file in sorted((shared_data / "audio" / corpus).rglob("*.*")) if file.stem in table.ids][:2]
    measured, _ = table_from_audio(files, "whisper-base", 16_000)
    expected = table.features[[table.ids.tolist().index(file.stem) for file in files]]
    assert measured.feature_names == table.feature_names
    np.testing.assert_allclose(measured.features, expected, rtol=0.0006, atol=1e-4)
