import numpy as np

from ser_gan.runtime.parcels import Packer, unpacked
from tests import made_up


def test_a_large_table_is_written_once_for_all_tasks_and_arrives_whole(tmp_path):
    packer, source = Packer(tmp_path), made_up.source(500, 100)
    parcels = [packer.packed((number, source.take(np.arange(500)))) for number in range(3)]
    assert len(list(tmp_path.iterdir())) == 1 and max(map(len, parcels)) < source.features.nbytes / 5
    number, arrived = unpacked(parcels[2])
    assert (number, arrived.content_hash) == (2, source.content_hash)
