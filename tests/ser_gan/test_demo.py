import numpy as np
import pandas as pd
import pytest

from data_prep.demo_selection import demo_table
from ser_gan import demo
from ser_gan.table_files import read_table
from ser_gan.tables import THESIS_EMOTIONS


def test_the_demo_is_small_and_sound():
    crema_d, librispeech, emodb = map(demo.load, ("crema_d", "librispeech", "emodb"))
    assert sum(file.stat().st_size for file in demo.FOLDER.glob("*.parquet")) <= 15_000_000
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
    assert demo_table(corpus, read_table(full)).fingerprint == table.fingerprint
