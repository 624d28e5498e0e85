from datetime import datetime
from itertools import pairwise

from PIL import ExifTags, Image

from pibe_mcp.demo.pictures import SUBJECTS, draw


def test_the_demo_has_distinct_pictures_of_every_subject_taken_on_a_few_occasions(tmp_path):
    subjects = draw(tmp_path / "demo", 36)
    files = sorted((tmp_path / "demo").iterdir())
    assert {name: len(paths) for name, paths in subjects.items()} == dict.fromkeys(SUBJECTS, 3)
    assert [path.name for path in files] == [f"IMG_{number:04}.jpg" for number in range(1, 37)]
    assert len({Image.open(path).tobytes() for path in files}) == 36
    assert {Image.open(path).size for path in files} == {(480, 360), (360, 480)}
    stamps = [Image.open(path).getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] for path in files]
    gaps = [(b - a).days for a, b in pairwise(datetime.strptime(stamp, "%Y:%m:%d %H:%M:%S") for stamp in stamps)]
    assert (gaps.count(0), sum(gap > 7 for gap in gaps)) == (32, 3)


def test_the_seed_decides_the_pictures(tmp_path):
    a, b, c = (
        draw(tmp_path / name, 1, seed)["sunsets"][0].read_bytes() for name, seed in zip("abc", (0, 0, 1), strict=True)
    )
    assert a == b != c
