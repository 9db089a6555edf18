import json
import struct

import pytest

from ser_gan.audio.extractors.whisper_weights import read_encoder
from ser_gan.errors import InputError


@pytest.mark.parametrize(("kind", "size"), [("BF16", 2), ("F8_E4M3", 1), ("F8_E5M2", 1)])
def test_numbers_that_numpy_lacks_are_one_plain_error(kind, size, tmp_path):
    header = json.dumps({"encoder.x": {"dtype": kind, "shape": [1], "data_offsets": [0, size]}}).encode()
    (file := tmp_path / "model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(size))
    with pytest.raises(InputError, match=r"model\.safetensors: "):
        read_encoder("whisper-tiny", file)
