"""An open video, from which frames are taken at a bounded cost. This is the one module that calls FFmpeg."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import BinaryIO, TypeAlias

import av
from av.container import InputContainer

from pibe_mcp.pictures.decode.containers import CONTAINERS, check_whole
from pibe_mcp.pictures.decode.frame import check_size
from pibe_mcp.pictures.decode.result import NO_MEMORY, NotAPicture, Unreadable, damaged

_Packet: TypeAlias = "av.Packet[av.VideoStream]"
MEGAPIXELS = 36
# What may be read for each step: opening, finding the length, finding key frames, and decoding.
MOST_BYTES = 256 * 2**20
# What may be decoded on the way from key frames to the frames that are wanted: ten seconds of 4K.
MOST_PIXELS = 300 * 3_840 * 2_160
# A tiny frame costs about as much as one of this size.
_LEAST_PIXELS = 320 * 240
# A decoder gives its first frame within this many packets.
_DELAY = 64
# In milliseconds: how far past a time a key frame may lie to stand for it.
_AHEAD = 500
# These have no index, so a seek lands near a time and not on a key frame. It aims this much earlier.
_LEAD = {"MTS": 1_000, "MPG": 1_000}
# By FFmpeg's decoder. No other is ever started, not even for the sound.
CODECS = {
    "h264": "H.264",
    "hevc": "HEVC",
    "vp8": "VP8",
    "vp9": "VP9",
    "libdav1d": "AV1",
    "mjpeg": "Motion JPEG",
    "mpeg1video": "MPEG-1",
    "mpeg2video": "MPEG-2",
    "mpeg4": "MPEG-4",
    "msmpeg4": "MPEG-4",
    "msmpeg4v2": "MPEG-4",
    "h263": "H.263",
    "flv": "H.263",
    "prores": "ProRes",
    "dvvideo": "DV",
    "wmv1": "WMV",
    "wmv2": "WMV",
    "wmv3": "WMV",
    "vc1": "VC-1",
}
_LIMITS = {"codec_whitelist": ",".join(CODECS), "max_pixels": str(MEGAPIXELS * 10**6), "threads": "1"}
# FFmpeg reads the file through us. With no protocol allowed, it can open nothing itself.
_CONFINED = {"protocol_whitelist": "none", "max_streams": "64", "export_xmp": "1"}


class _Rationed:
    """A file that seems to end once its ration has been read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.left, self.ran_out = file, MOST_BYTES, False

    def read(self, size: int) -> bytes:
        self.ran_out |= not self.left
        data = self._file.read(min(size, self.left))
        self.left -= len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """A damaged index may point anywhere, and FFmpeg expects a negative answer to that."""
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):
            return -1

    def tell(self) -> int:
        return self._file.tell()


@dataclass
class _Run:
    """The times that are reached by seeking to `aim`, and decoding on from the key frame there."""

    aim: int
    key: int
    times: list[int] = field(default_factory=list)


class Reel:
    """Times are milliseconds from the video's start."""

    def __init__(self, container: InputContainer, source: _Rationed, format: str) -> None:
        self._container, self._source, self._lead = container, source, _LEAD.get(format, 0)
        cover = av.stream.Disposition.attached_pic
        if not (streams := [stream for stream in container.streams.video if not stream.disposition & cover]):
            raise NotAPicture
        self._stream = stream = streams[0]
        if not stream.codec_context or stream.codec_context.name not in CODECS or not stream.time_base:
            raise Unreadable("PIBE does not read this video's codec")
        check_size((stream.width, stream.height), MEGAPIXELS)
        if not stream.width:
            # A decoder forgets a size that it has refused.
            raise Unreadable(f"its frames are damaged, or larger than the limit of {MEGAPIXELS} megapixels")
        stream.codec_context.options = dict(_LIMITS)
        stream.codec_context.thread_count = 1
        # No other frame depends on those, so the way to a wanted one is shorter without them.
        stream.codec_context.skip_frame = "NONREF"
        self._tick, self._start = stream.time_base * 1_000, stream.start_time or 0
        self._pixels, self._has_gaps = MOST_PIXELS, False
        self.codec = CODECS[stream.codec_context.name]
        self.pixel_shape = float(stream.sample_aspect_ratio or 1)
        self.tags = {key.lower(): value for key, value in (stream.metadata | container.metadata).items()}

    @property
    def partial(self) -> bool:
        """Whether damage or a limit has kept a frame out of reach."""
        return self._has_gaps or self._source.ran_out

    def duration(self) -> int:
        if self._stream.duration:
            return max(round(self._stream.duration * self._tick), 0)
        if self._container.duration:
            return max(round(self._container.duration / 1_000), 0)
        # A browser's recorder leaves it open.
        self._source.left = MOST_BYTES
        return max((self._time_of(packet) for packet in self._packets(0)), default=0)

    def first_packet(self) -> bytes:
        return next(map(bytes, self._packets(0)), b"")

    def frames(self, times: Sequence[int], tolerance: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """A frame for each of these rising times, with its own. A key frame within `tolerance` will do."""
        self._source.left = MOST_BYTES
        runs = self._runs(times, tolerance)
        self._source.left = MOST_BYTES
        for run in runs:
            wanted, last = run.times, None
            for last in self._decoded(run.aim):
                if last[0] >= wanted[0]:
                    yield last
                    if not (wanted := [time for time in wanted if time > last[0]]):
                        break
            else:
                self._has_gaps |= last is None
                if last:
                    yield last

    def _runs(self, times: Sequence[int], tolerance: int) -> list[_Run]:
        runs = [_Run(aim=0, key=0)]
        for time in times:
            aim = time + min(tolerance, _AHEAD)
            key = self._key_frame(aim, latest=time + tolerance)
            if key is not None and key > runs[-1].key:
                runs.append(_Run(aim, key))
            serves = runs[-1].key >= time - tolerance and not runs[-1].times
            runs[-1].times.append(runs[-1].key if serves else time)
        return [run for run in runs if run.times]

    def _key_frame(self, aim: int, latest: int) -> int | None:
        for packet in self._packets(aim):
            if (time := self._time_of(packet)) > latest:
                break
            if packet.is_keyframe:
                return time
        return None

    def _packets(self, aim: int) -> Iterator[_Packet]:
        """From the key frame before a time, up to the end or to damage."""
        with suppress(av.FFmpegError):
            self._container.seek(self._start + round((aim - self._lead) / self._tick), stream=self._stream)
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)

    def _decoded(self, aim: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Once the pixels are spent, it ends after the key frame."""
        sent, time = 0, 0
        for packet in self._packets(aim):
            if not sent and not packet.is_keyframe:
                continue
            sent, time = sent + 1, self._time_of(packet)
            self._pixels -= max(self._stream.width * self._stream.height, _LEAST_PIXELS)
            frames = self._decode(packet, time)
            yield from frames
            if self._pixels < 0 and (frames or sent > _DELAY):
                self._has_gaps = True
                return
        yield from self._decode(None, time)

    def _decode(self, packet: "_Packet | None", time: int) -> list[tuple[int, av.VideoFrame]]:
        try:
            frames = self._stream.codec_context.decode(packet)
        except av.FFmpegError:
            self._has_gaps = True
            return []
        return [(time if frame.pts is None else self._time_at(frame.pts), frame) for frame in frames]

    def _time_of(self, packet: _Packet) -> int:
        return self._time_at(packet.dts or 0 if packet.pts is None else packet.pts)

    def _time_at(self, ticks: int) -> int:
        return max(round((ticks - self._start) * self._tick), 0)


@contextmanager
def opened(file: BinaryIO, format: str) -> Iterator[Reel]:
    """Raises `Unreadable`, or the disk's OSError."""
    check_whole(file, format)
    file.seek(0)
    source = _Rationed(file)
    try:
        with av.open(source, "r", CONTAINERS[format].demuxer, _LIMITS | _CONFINED, metadata_errors="replace") as video:
            yield Reel(video, source, format)
    except av.FFmpegError:
        # Its errors look like the system's, and as a cause one would blame the disk.
        raise damaged(format) from None
    except (Unreadable, OSError):
        raise
    except MemoryError as error:
        raise Unreadable(NO_MEMORY) from error
    except Exception as error:  # PyAV has errors of its own for values that FFmpeg lets through.
        raise damaged(format) from error
