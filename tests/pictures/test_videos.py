"""From a video's file to its frames and metadata."""

import csv
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from pibe_mcp.pictures import scenes as comparing
from pibe_mcp.pictures.dates import Source
from pibe_mcp.pictures.decode import NotAPicture, Unreadable, decode, decode_frame, read_metadata, reel, video_tags
from pibe_mcp.pictures.sidecars.reading import Surroundings
from tests.pictures.clips import SIZE, apple, clip, hdr, repeated, scenes
from tests.shared import DATA, needs_data

STORY = ("red", "red", "blue", "red", "red")
BLACK = Image.new("RGB", SIZE)


def read(path, **options):
    return decode(str(path), 320, **options)


def shows(frame, picture):
    return comparing.difference(frame, picture) < 8


@pytest.mark.parametrize(
    ("name", "encoder", "format", "codec"),
    [
        ("a.mov", "libx265", "MOV", "HEVC"),
        ("a.mov", "mjpeg", "MOV", "Motion JPEG"),
        ("a.mp4", "libx264", "MP4", "H.264"),
        ("a.mp4", "libsvtav1", "MP4", "AV1"),
        ("a.m4v", "libx264", "M4V", "H.264"),
        ("a.3gp", "mpeg4", "3GP", "MPEG-4"),
        ("a.avi", "mjpeg", "AVI", "Motion JPEG"),
        ("a.avi", "libx264", "AVI", "H.264"),
        ("a.mts", "libx264", "MTS", "H.264"),
        ("a.m2ts", "libx264", "MTS", "H.264"),
        ("a.mkv", "libx265", "MKV", "HEVC"),
        ("a.webm", "libvpx-vp9", "WebM", "VP9"),
        ("a.mpg", "mpeg2video", "MPG", "MPEG-2"),
        ("a.wmv", "wmv2", "WMV", "WMV"),
        ("a.flv", "flv", "FLV", "H.263"),
    ],
)
@pytest.mark.parametrize("gop", [10, 250])
def test_every_codec_and_container_gives_frames_from_start_to_end(tmp_path, name, encoder, format, codec, gop):
    pictures = scenes(*STORY)
    decoded = read(path := clip(tmp_path / name, pictures, encoder, rate=10, gop=gop))
    video = decoded.video
    assert (decoded.format, video.codec, decoded.width, decoded.height) == (format, codec, *SIZE)
    # An MPG has a time for each 2 KB, which in so small a video hold several frames.
    assert abs(video.duration - 5_000) <= (1_000 if format == "MPG" else 300) and not video.partial
    assert video.times[0] < 1_000 and video.times[-1] >= 4_000 and shows(decoded.image, pictures[0])
    (middle,) = comparing.other_scenes(decoded.frames, video.poster)
    assert 2_000 <= middle <= 3_000 and shows(decoded.frames[middle], pictures[2])
    assert shows(decode_frame(str(path), 320, middle), pictures[2])


@pytest.mark.parametrize(("degrees", "mirrored"), [(0, True), (90, False), (180, False), (270, False), (90, True)])
def test_a_video_is_upright(tmp_path, degrees, mirrored):
    (picture,) = scenes("green")
    path = clip(tmp_path / "a.mov", [picture], setup=lambda stream: stream.set_display_rotation(degrees, mirrored))
    upright = picture.rotate(degrees, expand=True)
    upright = upright.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else upright
    decoded = read(path)
    assert (decoded.width, decoded.height) == upright.size and shows(decoded.image, upright)


def test_wide_pixels_are_stretched(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    assert read(clip(tmp_path / "a.mts", scenes("red"), setup=widen)).image.size == (256, 144)


@pytest.mark.parametrize("curve", ["HLG", "PQ"])
def test_hdr_keeps_its_colours_and_its_highlights(tmp_path, curve):
    colours = np.array([(118, 118, 118), (200, 150, 130), (70, 120, 60), (90, 130, 190), (175, 55, 60)])
    light = np.vstack([((colours / 255 + 0.055) / 1.055) ** 2.4, np.outer([1, 2, 4], [1, 1, 1])])
    path = hdr(tmp_path / "a.mov", [light[None].repeat(32, axis=1).repeat(64, axis=0)] * 4, curve)
    shown = np.asarray(read(path).image, int)[32, 16::32]
    assert np.abs(shown[:5] - colours).max() <= 10
    assert shown[5, 1] >= 225 and (np.diff(shown[5:, 1]) >= 4).all()


def test_the_picture_is_not_black_though_most_of_the_video_is(tmp_path):
    (picture,) = scenes("green")
    faded = picture.point(lambda level: level // 5)
    assert shows(read(clip(tmp_path / "a.mp4", [BLACK, BLACK, faded, BLACK, picture])).image, picture)


@pytest.mark.parametrize(
    ("name", "tags", "taken", "offset"),
    [
        ("a.mp4", {"creation_time": "2019-07-04T16:02:11Z"}, "2019-07-04T16:02:11", "+00:00"),
        ("a.mkv", {"creation_time": "2019-07-04T16:02:11Z"}, "2019-07-04T16:02:11", "+00:00"),
        ("a.mov", {"date": "2019-07-04T18:02:11+0200"}, "2019-07-04T18:02:11", "+02:00"),
        ("VID_20190704_180209.mp4", {"creation_time": "2019-07-04T16:02:11Z"}, "2019-07-04T18:02:09", "+02:00"),
        ("VID-20190704-WA0001.mp4", {"creation_time": "2023-01-05T10:00:00Z"}, "2019-07-04", None),
        ("a.mp4", {}, None, None),
    ],
)
def test_the_date_comes_with_its_zone(tmp_path, name, tags, taken, offset):
    path = str(clip(tmp_path / name, scenes("red"), tags=tags))
    metadata = Surroundings(path).describe(read_metadata(path)).metadata
    assert (metadata.taken, metadata.offset) == (taken, offset)


TOKYO, LOS_ANGELES = "+35.68+139.69/", "+34.05-118.24/"


@pytest.mark.parametrize(
    ("name", "created", "place", "taken"),
    [
        ("June 2019.mp4", "2019-06-30T20:00:00Z", TOKYO, "2019-06"),
        ("January 2020.mp4", "2020-01-01T03:00:00Z", LOS_ANGELES, "2020-01"),
        ("June 2019.mp4", "2019-07-01T03:00:00Z", LOS_ANGELES, "2019-06-30T20:00:00"),
        ("VID-20190705-WA0001.mp4", "2019-07-05T23:00:00Z", TOKYO, "2019-07-05"),
        ("VID-20190706-WA0001.mp4", "2019-07-05T23:00:00Z", TOKYO, "2019-07-06T08:00:00"),
    ],
)
def test_a_time_in_utc_adds_to_a_named_date_only_if_it_lies_within_it_at_its_place(
    tmp_path, name, created, place, taken
):
    path = str(clip(tmp_path / name, scenes("red"), tags={"creation_time": created, "location": place}))
    assert Surroundings(path).describe(read_metadata(path)).metadata.taken == taken


def test_an_iphone_says_when_where_and_with_what(tmp_path):
    said = {"creationdate": "2021-12-31T23:30:00-0330", "location.ISO6709": "-33.8568+151.2153+012.000/"}
    found = read(apple(tmp_path / "a.mov", scenes("red"), make="Apple", model="iPhone 13", **said)).metadata
    assert (found.taken, found.offset, found.dated_by) == ("2021-12-31T23:30:00", "-03:30", Source.CONTAINER)
    assert (found.latitude, found.longitude, found.camera) == (-33.8568, 151.2153, "Apple iPhone 13")


def test_android_notes_the_end_of_a_recording():
    tags = {"creation_time": "2022-03-01T00:05:00.000000Z", "com.android.version": "12"}
    assert video_tags.read(tags, 600_000).taken == "2022-02-28T23:55:00"
    found = video_tags.read(tags | {"com.samsung.android.utc_offset": "+0530"}, 600_000)
    assert (found.taken, found.offset) == ("2022-03-01T05:25:00", "+05:30")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("+48.8577+002.2950/", (48.8577, 2.295)),
        ("+8.5-79.5/", (8.5, -79.5)),
        ("+4030-07515.6/", (40.5, -75.26)),
        ("-403036+0751536/", (-40.51, 75.26)),
        ("+00.0000+000.0000/", (None, None)),
        ("+99.0+010.0/", (None, None)),
        ("Paris", (None, None)),
    ],
)
def test_a_place_is_read_in_each_form_of_the_standard(text, place):
    found = video_tags.read({"location": text}, 0)
    assert (found.latitude, found.longitude) == place


def test_a_camcorder_notes_the_date_in_its_first_frame():
    notes = b"MDPM\2" + bytes.fromhex("18 2a 2011 08 19 14 09 00 00")
    assert video_tags.camcorder_date(b"\0\0\1\6\5" + notes + b"\3\1")[:2] == ("2011-08-14T09:00:00", "-05:00")


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.avi", {}), ("a.mkv", {}), ("a.mts", {})],
)
def test_a_cut_off_video_is_reported(tmp_path, name, options):
    path = clip(tmp_path / name, scenes(*STORY), options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4 | 1])
    with pytest.raises(Unreadable, match="cut off"):
        read(path)


def test_a_recording_that_does_not_know_its_length_is_measured(tmp_path):
    video = read(clip(tmp_path / "a.webm", scenes(*STORY), "libvpx-vp9", options={"live": "1"})).video
    assert abs(video.duration - 5_000) <= 300 and video.times[-1] >= 4_000


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "a.mts"])
def test_damage_gives_a_picture_or_a_reason_and_never_blames_the_disk(tmp_path, name):
    sound, random = clip(tmp_path / name, scenes("red", "blue", size=(32, 32))).read_bytes(), np.random.default_rng(0)
    for _ in range(25):
        data = np.frombuffer(sound, np.uint8).copy()
        data[random.integers(12, len(data), 30)] = random.choice([0, 1, 127, 255], 30)
        (tmp_path / name).write_bytes(data.tobytes())
        try:
            assert read(tmp_path / name).frames
        except Unreadable as error:
            assert error.__cause__ is None


@pytest.mark.parametrize(
    "text", ["#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"]
)
def test_a_playlist_is_refused(tmp_path, text):
    for name in ("list.mp4", "list.m3u8"):
        (tmp_path / name).write_text(text.format(clip(tmp_path / "other.mts", scenes("red")).name))
    with pytest.raises(Unreadable, match="refers to a video elsewhere"):
        read(tmp_path / "list.mp4")
    with pytest.raises(NotAPicture):
        read(tmp_path / "list.m3u8")


def test_ffmpeg_can_open_no_other_file_even_if_a_playlist_reaches_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip(tmp_path / "other.mts", scenes("red"))
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile other.mts\n")
    with av.open("list", format="concat") as unconfined:
        assert next(unconfined.decode(video=0))
    monkeypatch.setitem(reel.CONTAINERS, "MTS", reel.CONTAINERS["MTS"]._replace(demuxer="concat"))
    with open("list", "rb") as file, pytest.raises(Unreadable), reel.opened(file, "MTS"):
        pass


def test_a_movie_whose_track_is_in_another_file_is_refused(tmp_path):
    path = clip(tmp_path / "a.mov", scenes("red"))
    path.write_bytes(path.read_bytes().replace(b"\x0curl \0\0\0\1", b"\x0calis\0\0\0\0"))
    with pytest.raises(Unreadable, match="refers to a video elsewhere"):
        read(path)


def test_sound_alone_is_no_video(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as file:
        stream, silence = file.add_stream("aac", 8_000), av.AudioFrame("fltp", "stereo", 1_024)
        silence.sample_rate = 8_000
        for plane in silence.planes:
            plane.update(bytes(plane.buffer_size))
        file.mux([*stream.encode(silence), *stream.encode()])
    with pytest.raises(NotAPicture):
        read(tmp_path / "a.mp4")


def test_huge_frames_and_unknown_codecs_are_reported(tmp_path):
    path = clip(tmp_path / "a.avi", scenes("red"), "mjpeg")
    data = path.read_bytes().replace(struct.pack("<II", *SIZE), struct.pack("<II", 16_000, 16_000))
    path.write_bytes(data.replace(struct.pack(">HH", *SIZE[::-1]), struct.pack(">HH", 16_000, 16_000)))
    with pytest.raises(Unreadable, match="limit of 36 megapixels"):
        read(path)
    with pytest.raises(Unreadable, match="does not read this video's codec"):
        read(clip(tmp_path / "b.mkv", scenes("red"), "ffv1"))


def test_a_long_video_is_read_only_where_its_frames_are(tmp_path, monkeypatch):
    path = repeated(clip(tmp_path / "a.mp4", scenes(*STORY)), tmp_path / "long.mp4", 360)
    monkeypatch.setattr(reel, "MOST_BYTES", path.stat().st_size // 5)
    monkeypatch.setattr(reel, "MOST_PIXELS", 90 * 320 * 240)
    video = read(path).video
    assert (video.duration, len(video.times), video.partial) == (1_800_000, 15, False)


def test_a_video_that_would_cost_too_much_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(reel, "MOST_PIXELS", 10 * 320 * 240)
    video = read(clip(tmp_path / "a.mp4", scenes(*STORY), gop=250)).video
    assert video.partial and video.times[-1] < 3_000


@needs_data("videos/INDEX.csv")
def test_the_samples_are_as_their_index_says():
    with open(DATA / "videos" / "INDEX.csv") as index:
        rows = list(csv.DictReader(index))
    assert rows
    for row in rows:
        decoded = read(DATA / "videos" / row["SourceFile"])
        found, size = decoded.metadata, (int(row["ImageWidth"]), int(row["ImageHeight"]))
        assert (decoded.width, decoded.height) == (size[::-1] if row["Rotation"] in ("90", "270") else size)
        assert decoded.video.duration / 1_000 == pytest.approx(float(row["Duration"]), abs=0.01)
        if date := row["CreationDate"] or row["DateTimeOriginal"] or row["CreateDate"]:
            assert f"{found.taken}{found.offset}".startswith(date.replace(":", "-", 2).replace(" ", "T").rstrip("Z"))
        place = [float(row[name]) if row[name] else None for name in ("GPSLatitude", "GPSLongitude")]
        assert [found.latitude, found.longitude] == pytest.approx(place, abs=1e-4)
