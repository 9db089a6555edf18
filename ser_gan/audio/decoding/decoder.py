"""Decodes the sound of one audio or video file with FFmpeg, to the file's end and past any damage."""

import os
import re
import stat
import struct
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Discard, Disposition

from ser_gan.audio.decoding.pcm import Pcm
from ser_gan.audio.decoding.sample_bytes import find_sample_bytes
from ser_gan.audio.decoding.timeline import Block, Loss, place
from ser_gan.audio.spans import UnusableAudio

_LFS_POINTER = b"version https://"
_OPTIONS = {"protocol_whitelist": "none"}  # so a playlist or a script can open no other file and no URL
_HEADER_THEN_SAMPLES = ("nistsphere", "au")
_WITHOUT_TIMESTAMPS = ("mp3", "aac", "ac3", "eac3", "wav", "w64")
_MISREAD_WAVE_TAGS = {"@\0\0\0": "G.721", "8\0\0\0": "NMS ADPCM"}  # FFmpeg takes them for other codecs, and gives noise
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN")
_TRIMMING = struct.Struct("<IIH")  # the samples that FFmpeg drops at the start and at the end of a packet, and why
_JITTER_SECONDS = 0.05
_FAILED_READS = 100  # in a row, after which the rest of a file counts as lost


class Decoder:
    """Holds one file open, and decodes its default audio track."""

    def __init__(self, file: str | Path) -> None:
        with _as_unusable(), ExitStack() as opened:
            self._file = opened.enter_context(_open(Path(file)))
            self._ranges, self._pcm, wav_header_is_short = find_sample_bytes(self._file)
            self.other_tracks = 0
            if not self._pcm:
                self._container = opened.enter_context(self._open_container(wav_header_is_short))
                self._choose_track()
            self.close = opened.pop_all().close

    @property
    def can_seek(self) -> bool:
        """Tells whether the sound is PCM. Compressed frames depend on earlier ones, and many files have no index."""
        return self._pcm is not None

    def blocks(self, start: float) -> Generator[Block]:
        """Yields the sound from its beginning or, where `can_seek`, from no later than the second `start`."""
        with _as_unusable():
            if pcm := self._pcm:
                count = sum(len(part) // pcm.width for part in self._ranges)
                first = int(max(0, min(start * pcm.rate, count - 1)))
                frames = map(pcm.decoder().decode, pcm.packets(self._file, self._ranges, first))
                yield from place(chain.from_iterable(frames), first)
            elif self._container.format.name == "flac":
                yield from self._flac_blocks()
            else:
                is_timed = self._container.format.name not in _WITHOUT_TIMESTAMPS
                yield from place(self._frames() if is_timed else self._frames_by_size(), jitter=_JITTER_SECONDS)

    def _open_container(self, wav_header_is_short: bool) -> InputContainer:
        def open_with(**options: str) -> InputContainer:
            self._file.seek(0)
            return av.open(self._file, "r", container_options=_OPTIONS | options)

        container = open_with(ignore_length="1") if wav_header_is_short else open_with()
        if container.format.name != "aac":
            return container
        container.close()
        return open_with(fflags="+noparse+nofillin")  # the parser would hide the bytes that are passed over

    def _choose_track(self) -> None:
        if not (tracks := self._container.streams.audio):
            raise UnusableAudio("has no audio track")
        if not (known := [track for track in tracks if track.codec_context]):
            raise UnusableAudio("unreadable (FFmpeg has no decoder for it)")
        self._track = min(known, key=lambda track: Disposition.default not in track.disposition)
        self.other_tracks = len(tracks) - 1
        for stream in self._container.streams:
            if stream is not self._track:
                stream.discard = Discard.all
        codec, format_name = self._track.codec_context, self._container.format.name
        if format_name == "wav" and codec.name in ("g726", "amrnb") and codec.codec_tag in _MISREAD_WAVE_TAGS:
            raise UnusableAudio(f"unreadable ({_MISREAD_WAVE_TAGS[codec.codec_tag]}): convert it to PCM")
        if codec.name == "flac":
            codec.options = {"err_detect": "crccheck+explode"}  # or a damaged frame is loud noise
        elif (format_name, codec.name) == ("caf", "alac"):
            codec.options = {"flags2": "+skip_manual"}  # or the last frame is shortened twice
        if self._ranges or format_name in _HEADER_THEN_SAMPLES:
            self._pcm = Pcm.of(codec.name, codec.channels, codec.sample_rate)
        if self._pcm and not self._ranges and (start := next(self._container.demux()).pos):
            self._ranges = [range(start, self._file.seek(0, os.SEEK_END))]

    def _flac_blocks(self) -> Iterator[Block]:
        """Yields the blocks of a FLAC file, which is cut off if it ends in a broken frame before its stated length."""
        block = None
        for block in place(self._frames(), jitter=1e-6):  # its timestamps are exact
            yield block
        if block and block.frame is None and block.end < 0.99 * (stated := (self._track.duration or 0) / block.rate):
            raise UnusableAudio(f"truncated ({block.end:,.2f} of {stated:,.2f} s)")

    def _frames(self) -> Iterator[av.AudioFrame | Loss]:
        for _, frames in self._decoded_packets():
            yield from [Loss(0)] if frames is None else frames

    def _frames_by_size(self) -> Iterator[av.AudioFrame | Loss]:
        """Yields the frames of a file without timestamps, where only the bytes between them tell how much was lost."""
        is_mpeg = self._track.codec_context.name.startswith("mp")
        good_bytes = good_packets = largest = end = 0
        failed = False
        for packet, frames in self._decoded_packets():
            if frames and packet and packet.pos is not None:
                size = packet.size
                if is_mpeg and good_packets and bytes(packet)[0] != 0xFF:  # junk comes in the next frame's packet
                    size = min(size, good_bytes // good_packets)
                lost = packet.pos + packet.size - size - end
                if good_packets and lost > 0 and not self._is_tag(end):
                    count = 1 if failed and lost <= largest else round(lost * good_packets / good_bytes)
                    yield Loss(count * sum(frame.samples / frame.sample_rate for frame in frames))
                good_bytes, good_packets, largest = good_bytes + size, good_packets + 1, max(largest, size)
                end, failed = packet.pos + packet.size, False
            failed |= frames is None
            yield from frames or ()
        if failed and not self._is_tag(end):
            yield Loss(0)

    def _is_tag(self, at: int) -> bool:
        place_of_ffmpeg = self._file.tell()
        self._file.seek(at)
        is_tag = self._file.read(16).startswith(_TAGS)
        self._file.seek(place_of_ffmpeg)
        return is_tag

    def _decoded_packets(self) -> Iterator[tuple[av.Packet | None, list[av.AudioFrame] | None]]:
        """Yields each packet with its frames, and None for whichever could not be had."""
        failures, is_vorbis = 0, (self._container.format.name, self._track.codec_context.name) == ("ogg", "vorbis")
        while failures < _FAILED_READS:
            try:
                for packet in self._container.demux(self._track):  # ends with an empty one, to drain the decoder
                    failures = 0
                    if is_vorbis:
                        self._keep_last_samples(packet)
                    try:
                        yield packet, packet.decode()
                    except av.FFmpegError:
                        yield packet, None
                return
            except av.FFmpegError:
                failures += 1
                yield None, None

    def _keep_last_samples(self, packet: av.Packet) -> None:
        """Undoes FFmpeg's trimming of too much from the end of a Vorbis file that fits one Ogg page."""
        if packet.has_sidedata("skip_samples") and packet.pts and packet.duration and self._track.duration:
            trimming = packet.get_sidedata("skip_samples")
            at_start, at_end, reasons = _TRIMMING.unpack(bytes(trimming))
            if 0 <= (excess := packet.pts + packet.duration - self._track.duration) < at_end:
                trimming.update(_TRIMMING.pack(at_start, excess, reasons))
                packet.set_sidedata(trimming)


def _open(file: Path) -> BinaryIO:
    status = file.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnusableAudio("unreadable (not a plain file)")
    if not status.st_size:
        raise UnusableAudio("empty (0 bytes)")
    stream = file.open("rb", buffering=0)
    if stream.read(len(_LFS_POINTER)) == _LFS_POINTER:
        stream.close()
        raise UnusableAudio("a Git LFS stub, not audio: run `git lfs pull`")
    stream.name = "audio" + re.sub(r"[^.\w]", "", file.suffix, flags=re.ASCII)  # FFmpeg's hint at the format
    return stream


@contextmanager
def _as_unusable() -> Iterator[None]:
    try:
        yield
    except (OSError, av.FFmpegError) as error:
        raise UnusableAudio(f"unreadable ({error.strerror})") from error
    except UnicodeEncodeError as error:
        raise UnusableAudio("its name does not fit this system's locale: set PYTHONUTF8=1") from error
