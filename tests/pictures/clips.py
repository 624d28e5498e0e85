"""Generated videos."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from tests import samples

SIZE = (192, 144)
_QUICK = {
    "libx264": {"preset": "ultrafast", "bf": "2"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "20", "b": "0"},
    "libsvtav1": {"preset": "12", "svtav1-params": "lp=1"},
}
_MUXERS = {".mts": "mpegts", ".m4v": "ipod", ".mp": "mp4"}


def scenes(*families, seed=0, size=SIZE):
    """A picture for each second. Those of one family are the same."""
    return [samples.picture(seed, family, size) for family in families]


def clip(path, pictures, codec="libx264", *, rate=5, gop=5, tags=(), options=(), setup=None, pixels="yuv420p"):
    """Each picture, or each ready frame, lasts a second. `setup` may change the stream."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", _MUXERS.get(path.suffix.lower()), container_options=dict(options)) as file:
        file.metadata.update(dict(tags))
        stream = file.add_stream(codec, rate, options=dict(_QUICK.get(codec, {"qmax": "4"})))
        stream.width, stream.height = pictures[0].width, pictures[0].height
        stream.pix_fmt, stream.gop_size, stream.thread_count = "yuvj420p" if codec == "mjpeg" else pixels, gop, 1
        if setup:
            setup(stream)
        for second, picture in enumerate(pictures):
            frame = picture if isinstance(picture, av.VideoFrame) else av.VideoFrame.from_image(picture)
            frame = frame.reformat(format=stream.pix_fmt)
            for step in range(rate):
                frame.pts, frame.time_base = second * rate + step, Fraction(1, rate)
                file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def apple(path, pictures, **tags):
    tags = {f"com.apple.quicktime.{name}": value for name, value in tags.items()}
    return clip(path, pictures, tags=tags, options={"movflags": "use_metadata_tags"})


def repeated(source, path, times):
    """A long video that costs no encoding."""
    with av.open(str(source)) as short, av.open(str(path), "w") as long:
        original = short.streams.video[0]
        stream = long.add_stream_from_template(original)
        packets = [(bytes(p), p.pts, p.dts, p.duration, p.is_keyframe) for p in short.demux(original) if p.size]
        for start in range(0, times * original.duration, original.duration):
            for data, pts, dts, duration, is_keyframe in packets:
                packet = av.Packet(data)
                packet.pts, packet.dts, packet.duration = start + pts, start + dts, duration
                packet.time_base, packet.is_keyframe, packet.stream = original.time_base, is_keyframe, stream
                long.mux(packet)
    return path


def hdr_frame(light, curve):
    """From linear BT.709 light [h, w, 3], with white at 1, by the formulas of ITU-R BT.2087, BT.2100 and BT.2408."""
    to_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    weights = np.array([0.2627, 0.6780, 0.0593])
    nits = 203 * light @ to_2020.T
    if curve == "PQ":
        power = (nits / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = nits / 1_000 * (nits / 1_000 @ weights).clip(1e-9)[..., None] ** (-0.2 / 1.2)
        upper = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    luma = signal @ weights
    blue, red = (signal[..., 2] - luma) / 1.8814, (signal[..., 0] - luma) / 1.4746
    frame = av.VideoFrame(light.shape[1], light.shape[0], "yuv420p10le")
    levels = 64 + 876 * luma, 512 + 896 * blue[::2, ::2], 512 + 896 * red[::2, ::2]
    for plane, values in zip(frame.planes, levels, strict=True):
        padding = plane.line_size // 2 - values.shape[1]
        plane.update(np.pad(values.round().astype("<u2"), ((0, 0), (0, padding))).tobytes())
    return frame


def hdr(path, lights, curve):
    def mark(stream):
        stream.colorspace, stream.color_primaries, stream.color_trc = 9, 9, {"PQ": 16, "HLG": 18}[curve]

    frames = [hdr_frame(light, curve) for light in lights]
    return clip(path, frames, "libx265", rate=1, setup=mark, pixels="yuv420p10le")
