import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import opensmile
import pandas as pd
import pytest

import data_prep
import ser_gan
from data_prep import corpora
from data_prep.extraction import table_from_audio
from ser_gan.audio import EXTRACTORS, FeatureSettings
from ser_gan.audio.extractors.smile import SmileExtractor
from ser_gan.table_files import read_table
from tests.data_prep.made_up_audio import save, voice


@pytest.mark.parametrize("corpus", ["crema_d", "emodb", "librispeech"])
def test_emobase2010_equals_the_official_configuration(shared_data, corpus):
    reference = pd.read_parquet(shared_data / f"features/{corpus}.parquet").set_index("id")
    utterances = corpora.read(corpus, shared_data / "audio" / corpus).utterances
    for column in {"label", "speaker"} & set(reference):
        assert [getattr(each, column) for each in utterances] == [reference[column][each.id] for each in utterances]
    picked = utterances[:: len(utterances) // 4]
    table, skipped = table_from_audio([each.file for each in picked], "emobase2010", 16_000)
    expected = reference.loc[[each.id for each in picked]].select_dtypes("number")
    assert not skipped
    assert table.feature_names == tuple(expected)
    np.testing.assert_allclose(table.features, expected, rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize("name", [name for name in EXTRACTORS if name in opensmile.FeatureSet.__members__])
@pytest.mark.filterwarnings("ignore:Feature set")
def test_the_other_sets_equal_the_opensmile_package(name):
    expected = opensmile.Smile(opensmile.FeatureSet[name]).process_signal(voice(0.5, rate=22_050), 22_050)
    extractor = SmileExtractor(FeatureSettings(name.upper(), 22_050))
    assert extractor.feature_names == tuple(expected)
    (measured,) = extractor.measure([(voice(0.5, rate=22_050) * 32_768).astype(np.int16)])
    np.testing.assert_array_equal(measured, expected.to_numpy()[0])


def test_an_installation_under_a_non_ascii_path_works(tmp_path):
    home = tmp_path / "Zoë 100%"
    for package in (opensmile, data_prep, ser_gan):
        shutil.copytree(
            Path(package.__file__).parent, home / package.__name__, ignore=shutil.ignore_patterns("*.parquet")
        )
    file = save(home / "é.wav")
    command = [
        sys.executable,
        "-m",
        "data_prep.extract",
        "--corpus=folder",
        f"--input={file}",
        "--output=é.csv",
    ]
    subprocess.run(command, cwd=home, env={"TMPDIR": str(home)}, check=True)
    expected, _ = table_from_audio([file], "emobase2010", 16_000)
    assert (read_table(home / "é.csv").features == expected.features).all()
