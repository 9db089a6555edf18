"""Finds the samples in a WAV, Wave64, AIFF or CAF file, whose header may be wrong about their length.

FFmpeg either believes such a header or takes the rest of the file, tags and all, for samples.
"""

import os
import re
from typing import BinaryIO, Literal, NamedTuple

from ser_gan.audio.decoding.pcm import Pcm, from_aiff_chunk, from_wave_chunk
from ser_gan.audio.spans import UnusableAudio

_UNKNOWN_SIZE = 0x7F000000  # recorders that write to a pipe declare this many bytes or more
_SLACK_BYTES = 256  # so little after the declared end is a writer's litter, not sound
_TAIL_BYTES = 65_536  # how far from the file's end tags are looked for
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_KNOWN_TAG = re.compile(rb"LIST....(?:INFO|adtl)|(?:id3|ID3) ....ID3|ID3[\2-\4]\0|APETAGEX|TAG.{125}\Z", re.DOTALL)


class _Layout(NamedTuple):
    first_chunk: int
    data_name: bytes
    byte_order: Literal["little", "big"]
    name_bytes: int = 4
    size_bytes: int = 4
    alignment: int = 2
    head_in_size: int = 0  # Wave64 counts a chunk's name and size as part of it
    preamble: int = 0  # bytes of the data chunk that come before the samples


_WAV = _Layout(12, b"data", "little")
_LAYOUTS = {
    **dict.fromkeys((b"RIFF", b"RF64", b"BW64"), _WAV),
    b"RIFX": _Layout(12, b"data", "big"),
    b"riff": _Layout(40, b"data", "little", name_bytes=16, size_bytes=8, alignment=8, head_in_size=24),
    b"FORM": _Layout(12, b"SSND", "big", preamble=8),
    b"caff": _Layout(8, b"data", "big", size_bytes=8, alignment=1, preamble=4),
}


class _Chunk(NamedTuple):
    name: bytes
    start: int  # of its content
    end: int


class SampleBytes(NamedTuple):
    """Says where a file's samples are, and their format if it is plain PCM."""

    ranges: list[range]  # more than one where a recorder wrote a new header for each piece
    pcm: Pcm | None
    wav_header_is_short: bool


def find_sample_bytes(stream: BinaryIO) -> SampleBytes:
    """Returns the places of a file's samples, and none for a file of another format."""
    file_end = stream.seek(0, os.SEEK_END)
    layout = _LAYOUTS.get(_read(stream, 0, 4))
    ranges: list[range] = []
    is_short, at, pcm = False, 0, None
    while layout and (found := _data_chunk(stream, layout, at, file_end)):
        data, sample_format = found
        if ranges and sample_format != pcm:
            raise UnusableAudio("holds several WAV files of different formats")
        declared, present = data.end - data.start, file_end - data.start
        if declared < _UNKNOWN_SIZE and present < 0.99 * declared:
            raise UnusableAudio(f"truncated ({present:,} of {declared:,} bytes)")
        end = data.end
        if not _ends_there(stream, layout, data, file_end):
            end = _start_of_tags(stream, data.start, file_end)
            is_short = end > data.end and layout is _WAV
        offset = int.from_bytes(_read(stream, data.start, 4)) if data.name == b"SSND" else 0
        ranges.append(range(data.start + layout.preamble + offset, end))
        at, pcm = _aligned(end, layout), sample_format
        while at < file_end and (chunk := _chunk_at(stream, layout, at)).name != b"RIFF":
            at = _aligned(chunk.end, layout) if _CHUNK_NAME.match(chunk.name) else file_end
    return SampleBytes(ranges, pcm, is_short)


def _data_chunk(stream: BinaryIO, layout: _Layout, at: int, file_end: int) -> tuple[_Chunk, Pcm | None] | None:
    """Returns the data chunk of the header at `at`, and the format given before it."""
    at += layout.first_chunk
    sample_format, long_size = None, None
    while at < file_end and (chunk := _chunk_at(stream, layout, at)).name.strip(b"\0"):
        if chunk.name == layout.data_name:
            return chunk if long_size is None else chunk._replace(end=chunk.start + long_size), sample_format
        content = _read(stream, chunk.start, min(chunk.end - chunk.start, 40))
        if chunk.name == b"fmt ":
            sample_format = from_wave_chunk(content, "<" if layout.byte_order == "little" else ">")
        elif chunk.name == b"COMM":
            sample_format = from_aiff_chunk(content)
        elif chunk.name == b"ds64":
            long_size = int.from_bytes(content[8:16], "little")
        at = _aligned(chunk.end, layout)
    return None


def _ends_there(stream: BinaryIO, layout: _Layout, data: _Chunk, file_end: int) -> bool:
    """Tells whether the declared end is followed by a chunk, a tag or padding, and not by more sound."""
    if data.end > file_end:
        return False
    if file_end - data.end <= _SLACK_BYTES:
        return True
    if not any(_read(stream, at, _TAIL_BYTES).strip(b"\0") for at in range(data.end, file_end, _TAIL_BYTES)):
        return True
    for at in (data.end, _aligned(data.end, layout)):  # not every writer pads
        chunk = _chunk_at(stream, layout, at)
        if _KNOWN_TAG.match(_read(stream, at, _TAIL_BYTES)) or chunk.name == b"RIFF":
            return True
        # Samples can spell a name, but hardly one whose size also leads to the file's end or to another name.
        if _CHUNK_NAME.match(chunk.name) and chunk.end <= file_end:
            after = _read(stream, chunk.end, _TAIL_BYTES).lstrip(b"\0")
            if len(after) <= _SLACK_BYTES or _CHUNK_NAME.match(after) or _KNOWN_TAG.match(after):
                return True
    return False


def _start_of_tags(stream: BinaryIO, start: int, file_end: int) -> int:
    start = max(start, file_end - _TAIL_BYTES)
    tag = _KNOWN_TAG.search(_read(stream, start, _TAIL_BYTES))
    return start + tag.start() if tag else file_end


def _chunk_at(stream: BinaryIO, layout: _Layout, at: int) -> _Chunk:
    head_bytes = layout.name_bytes + layout.size_bytes
    head = _read(stream, at, head_bytes)
    size = int.from_bytes(head[layout.name_bytes :], layout.byte_order)
    return _Chunk(head[:4], at + head_bytes, at + head_bytes + max(0, size - layout.head_in_size))


def _aligned(at: int, layout: _Layout) -> int:
    return at + -at % layout.alignment


def _read(stream: BinaryIO, at: int, count: int) -> bytes:
    stream.seek(at)
    return stream.read(count)
