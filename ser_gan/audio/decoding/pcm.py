"""Uncompressed samples: how a header describes them, and their packets from any sample on.

FFmpeg's reading of these headers gives noise for big-endian WAV and for 24 bits stored in 32, and it refuses AIFF
and Wave64 files that were written to a pipe.
"""

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import av

_CODEC = re.compile(r"pcm_(?:[su](8)|[su](16|24|32)[lb]e|f(32|64)[lb]e|alaw|mulaw)")
_PACKET_BYTES = 262_144
_WAVE_TYPES = {1: "s", 3: "f", 6: "alaw", 7: "mulaw"}
_WAVE_EXTENSIBLE = 0xFFFE
_AIFF_TYPES = {
    **dict.fromkeys((b"", b"none", b"twos", b"in24", b"in32"), ("s", ">")),
    **dict.fromkeys((b"sowt", b"42n1", b"23ni"), ("s", "<")),
    **dict.fromkeys((b"fl32", b"fl64"), ("f", ">")),
}
_MOST_CHANNELS = 512  # FFmpeg's limit


class Pcm(NamedTuple):
    """Describes the format of uncompressed samples."""

    codec: str  # FFmpeg's name
    width: int  # the bytes of one sample of every channel
    channels: int
    rate: int

    @classmethod
    def of(cls, codec: str, channels: int, rate: int) -> Pcm | None:
        """Returns None unless these describe uncompressed samples."""
        if not (match := _CODEC.fullmatch(codec)) or not 0 < channels <= _MOST_CHANNELS or not 0 < rate < 2**31:
            return None
        return cls(codec, int(match[match.lastindex] if match.lastindex else 8) // 8 * channels, channels, rate)

    def decoder(self) -> av.AudioCodecContext:
        """Returns FFmpeg's decoder for these samples."""
        context = av.CodecContext.create(self.codec, "r")
        assert isinstance(context, av.AudioCodecContext)
        context.sample_rate, context.layout = self.rate, av.AudioLayout(f"{self.channels} channels")
        return context

    def packets(self, stream: BinaryIO, ranges: list[range], first: int) -> Iterator[av.Packet]:
        """Yields the bytes in these ranges, from sample `first` on."""
        step, skip = _PACKET_BYTES // self.width * self.width, first * self.width
        for part in ranges:
            end = part.stop - len(part) % self.width
            for at in range(part.start + skip, end, step):
                stream.seek(at)
                yield av.Packet(stream.read(min(step, end - at)))
            skip = max(0, skip - max(0, end - part.start))


def from_wave_chunk(content: bytes, byte_order: str) -> Pcm | None:
    """Reads a `fmt ` chunk, whose byte order is "<" or ">"."""
    tag, channels, rate, _, width, bits, subformat = struct.unpack_from(
        f"{byte_order}HHIIHH8xI", content.ljust(28, b"\0")
    )
    kind = _WAVE_TYPES.get(subformat if tag == _WAVE_EXTENSIBLE else tag, "")
    if (bits, width) == (24, 4 * channels):
        bits = 32
    return Pcm.of("pcm_u8" if (kind, bits) == ("s", 8) else _codec(kind, bits, byte_order), channels, rate)


def from_aiff_chunk(content: bytes) -> Pcm | None:
    """Reads a `COMM` chunk, whose rate is an 80-bit float."""
    channels, _, bits, exponent, mantissa = struct.unpack_from(">HIHHQ", content.ljust(18, b"\0"))
    kind, byte_order = _AIFF_TYPES.get(content[18:22].lower(), ("", ""))
    return Pcm.of(_codec(kind, bits, byte_order), channels, mantissa >> max(0, 16_383 + 63 - exponent))


def _codec(kind: str, bits: int, byte_order: str) -> str:
    if kind.endswith("law"):
        return f"pcm_{kind}"
    bits += -bits % 8
    return f"pcm_{kind}{bits}" + ("" if bits == 8 else "le" if byte_order == "<" else "be")
