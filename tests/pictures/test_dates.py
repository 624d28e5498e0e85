from itertools import permutations

import pytest

from pibe_mcp.pictures.dates import Date, Source, date_of, most_trusted
from pibe_mcp.pictures.name_dates import date_in_name


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("1975", "1975"),
        ("1975-06", "1975-06"),
        ("1975:06:00 00:00:00", "1975-06"),
        ("1975:  :     :  :  ", "1975"),
        ("1975:06:14   :  :  ", "1975-06-14"),
        ("1970", "1970"),
        ("1980-01", "1980-01"),
        ("2000:01:01 00:03:12", None),
        ("1999:12:31 23:59:00", "1999-12-31T23:59:00"),
        ("1980:01:01 19:30:00", "1980-01-01T19:30:00"),
        ("1975-13", None),
        ("1975 or so", None),
        ("1980:01:01 00:00:00", None),
        ("1980:01:01 00:04:31", None),
        ("1970:01:01 01:00:00", None),
        ("1969:12:31 16:00:00", None),
        ("1904:01:01 09:00:00", None),
        ("2000:01:01 00:00:00", None),
        ("2001-01-01T00:00:00Z", None),
        ("0001:01:01 00:00:00", None),
        ("4501:01:01 00:00:00", None),
    ],
)
def test_a_date_is_as_exact_as_its_text_and_an_unset_clock_is_none(text, taken):
    date = date_of(text, Source.EXIF)
    assert (date and date.taken) == taken


@pytest.mark.parametrize("source", [Source.SIDECAR, Source.XMP, Source.IPTC])
def test_a_typed_new_year_s_day_is_no_unset_clock_but_a_copied_clock_is(source):
    typed = ["1980-01-01", "1970-01-01T12:00:00", "2000-01-01"]
    assert [date_of(text, source).taken for text in typed] == typed
    assert date_of("1980-01-01T00:04:31", source) is date_in_name("IMG-19700101-WA0001.jpg") is None


def test_a_video_written_in_the_month_of_its_name_keeps_its_day():
    named = date_in_name("June 2019.mp4")
    within, later = (date_of(f"2019-{month}-14T10:00:00Z", Source.CONTAINER_CREATED) for month in ("06", "07"))
    assert (most_trusted(named, within), most_trusted(named, later)) == (within, named)
    assert most_trusted(named, date_of("2019:06:30 21:00:00", Source.MODIFIED)) == named
    assert most_trusted(date_of("2019", Source.SIDECAR), within).taken == "2019"


def test_a_moment_in_utc_yields_to_the_same_one_in_local_time():
    sidecar, exif = date_of("2019-12-26T04:00:00Z", Source.SIDECAR), date_of("2019-12-25T20:00:00-08:00", Source.EXIF)
    assert most_trusted(sidecar, exif) == ("2019-12-25T20:00:00", "-08:00", Source.SIDECAR)


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("IMG_2019_6_1_143005.jpg", "2019-06-01T14:30:05"),
        ("1975-06 Wedding.jpg", "1975-06"),
        ("Wedding, June 1975.jpg", "1975-06"),
        ("Screenshot 2023-09-14 at 12.05.42 AM.png", "2023-09-14T00:05:42"),
        ("Bildschirmfoto 2023-09-14 um 09.05.42 (2).png", "2023-09-14T09:05:42"),
        ("WIN_20230914_09_05_42_Pro.jpg", "2023-09-14T09:05:42"),
        ("2023-09-14_09h05m42s.jpg", "2023-09-14T09:05:42"),
        ("Screenshot_2023-09-14-09-05-42-647_com.maps.jpg", "2023-09-14T09:05:42"),
    ],
)
def test_a_name_may_give_a_month_or_a_morning(name, taken):
    assert date_in_name(name).taken == taken


def test_the_order_of_trust_is_the_same_in_whatever_order_dates_are_found():
    sources = [Source.EXIF, Source.XMP, Source.IPTC, Source.TAKEOUT, Source.NAME, Source.MODIFIED]
    dates = [Date(f"{2001 + n}-05-05T10:00:00", None, source) for n, source in enumerate(sources)]
    for first in range(len(dates)):
        assert {most_trusted(*order) for order in permutations(dates[first:])} == {dates[first]}


def test_a_lesser_date_adds_detail_unless_it_is_only_the_file_s():
    year, time = Date("2021", None, Source.SIDECAR), "2021-03-01T09:00:00"
    assert most_trusted(year, Date(time, None, Source.EXIF)).taken == time
    assert most_trusted(year, Date(time, None, Source.DIGITISED)) == year


@pytest.mark.parametrize(
    ("name", "taken", "offset"),
    [
        ("IMG_20190703_223000.jpg", "2019-07-03T22:30:00", "-03:30"),
        ("IMG_20190704_074501.jpg", "2019-07-04T07:45:01", "+05:45"),
        ("IMG_20190704_073700.jpg", "2019-07-04T02:00:00", "+00:00"),
        ("IMG-20190703-WA0001.jpg", "2019-07-04T02:00:00", "+00:00"),
    ],
)
def test_a_name_gives_an_export_s_utc_its_zone(name, taken, offset):
    exported = Date("2019-07-04T02:00:00", "+00:00", Source.TAKEOUT)
    assert most_trusted(date_in_name(name), exported) == (taken, offset, Source.TAKEOUT)


@pytest.mark.parametrize(
    "name",
    [
        "IMG_20230914_170542.jpg",
        "IMG20230914170542.jpg",
        "20230914_170542(0).jpg",
        "DJI_20230914170542_0001_D.JPG",
        "00100lrPORTRAIT_00100_BURST20230914170542123_COVER.jpg",
        "WhatsApp Image 2023-09-14 at 17.05.42 (1).jpeg",
        "WhatsApp Bild 2023-09-14 um 17.05.42_1a2b3c4d.jpg",
        "WhatsApp Image 2023-09-14 at 5.05.42 PM.jpeg",
        "signal-2023-09-14-170542-2.jpg",
        "signal-2023-09-14-17-05-42-118.jpg",
        "photo_12@14-09-2023_17-05-42.jpg",
        "photo_2023-09-14_17-05-42.jpg",
        "2023-09-14 17.05.42.jpg",
        "Screenshot_20230914-170542_Maps.png",
        "Screenshot_2023-09-14-17-05-42-647_com.maps.jpg",
        "Screenshot 2023-09-14 170542.png",
        "Screenshot 2023-09-14 at 5.05.42\u202fPM.png",
        "Screenshot from 2023-09-14 17-05-42.png",
        "Capture d’e\u0301cran 2023-09-14 a\u0300 17.05.42.png",
        "Captura de pantalla 2023-09-14 a la(s) 5.05.42 p. m..png",
        "Снимок экрана 2023-09-14 в 17.05.42.png",
        "截屏2023-09-14 下午5.05.42.png",
        "스크린샷 2023-09-14 오후 5.05.42.png",
        "2023-09-14_17h05m42s.jpg",
        "Στιγμιότυπο 2023-09-14, 5.05.42 μμ.png",
        "Ảnh chụp Màn hình 2023-09-14 lúc 5.05.42 CH.png",
        "Bildschirmfoto 2023-09-14 um 5.05.42 nachm..png",
        "Ekran Resmi 2023-09-14 ÖS 5.05.42.png",
        "Photo Sep 14, 2023, 5 05 42 PM.jpg",
        "ChatGPT Image Sep 14, 2023, 05_05_42 PM.png",
        "Photo 14-09-2023, 17 05 42.jpg",
    ],
)
def test_a_name_gives_its_local_time(name):
    assert date_in_name(name) == ("2023-09-14T17:05:42", None, Source.NAME)


@pytest.mark.parametrize(
    "name",
    [
        "PXL_20230914_170542123.MP.jpg",
        "20230914_170542000_iOS.heic",
        "FB_IMG_1694711142123.jpg",
        "04 PXL_20230914_170542123.jpg",
    ],
)
def test_some_names_are_in_utc(name):
    assert date_in_name(name) == ("2023-09-14T17:05:42", "+00:00", Source.NAME)


@pytest.mark.parametrize(
    "name",
    [
        "IMG-20230914-WA0012.jpg",
        "WP_20230914_004.jpg",
        "2023年9月14日.jpg",
        "Oma 14.09.2023.tif",
        "20230914_987654.jpg",
        "Scan 2023-09-14 pages 10-12.jpg",
        "2023-09-14 10 12.jpg",
        "Sgrinlun 2023-09-14 at 5.05.42 yh (2).png",
        "Sgrinlun 2023-09-14 yh 5.05.42.png",
        "14. September 2023.jpg",
    ],
)
def test_a_name_may_give_a_day_alone(name):
    assert date_in_name(name) == ("2023-09-14", None, Source.NAME)


@pytest.mark.parametrize(
    "name",
    [
        "IMG_2019.jpg",
        "IMG_2012-1-2.mp4",
        "DSC_1987_1_2.jpg",
        "2007_000027.jpg",
        "COCO_val_000020190704.jpg",
        "20190704-ab12-4c3d-901b-9387de10e528.jpg",
        "9f20190704be3a77c1d0.jpg",
        "20191340.jpg",
        "2019-01.jpg",
        "Omar 2019.jpg",
        "01-02-2022.jpg",
        "20990101_101010.jpg",
        "IMG_19700101_000312.jpg",
        "received_1694711142123456.jpeg",
    ],
)
def test_other_numbers_are_no_date(name):
    assert date_in_name(name) is None
