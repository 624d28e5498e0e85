"""What a folder of a Google Takeout is: an album, a year, the archive or the trash, in the user's language."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from pibe_mcp.pictures.metadata import MAX_TEXT, Metadata, plain_text
from pibe_mcp.pictures.names import key_of, stem_of
from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.sidecars.beside import DELETED, HIDDEN, Fault, Listed

_YEAR = re.compile(r"(?<!\d)(?:18|19|2[05])\d\d(?!\d)")  # Thai counts from 543 BC.
_PHOTOS = (
    r"(?:ph|f)ot(?:[oó](?:['’_]?s|k|d|[gğ]raf\w*)?|ky)|фото(?:граф\w*)?"
    r"|світлини|снимки|zdjęcia|kuvat|bilder|billeder|nuotraukos|slike|φωτογραφίες|ảnh"
    r"|写真|照片|相片|사진|รูปภาพ|صور|תמונות|फ़ोटो"
)
_OF_THE_YEAR = (
    r"from|von|aus|de|del|dal|di|do|van|uit|från|fra|z|ze|iz|no|din|roku?|r|vuodelta|yılından|yılına|ait|évi"
    r"|év|dari|từ|năm"
    r"|за|из|от|з|від|года?|г|року|рік|από|το|του|จาก|ปี|من|عام|מ|משנת|की|年|の|的|년|의"
)
_YEAR_FOLDER = re.compile(rf"(?:[\W_]|{_OF_THE_YEAR})*?(?:{_PHOTOS})(?:[\W_]|{_OF_THE_YEAR})*")
_PRODUCT = re.compile(rf"{_PHOTOS}|フォト|相簿|相册|포토")
_TAKEOUT = re.compile(r"takeout[\W_\dtz]*")
# Until 2020 there was a folder for each day: 2019-06-10, 2019-06-10 #2, 2019-06-10-11.
_DAY_FOLDER = re.compile(r"\d{4}-\d\d-\d\d[-\d #()]*")
_TYPED = re.compile(rf"\d{{4}}-\d\d-\d\d|(?:\d{{4}}[\W_]*)?(?:{_PHOTOS})[\W_\d]*")
_TRASH = re.compile(
    r"trash|bin|papierkorb|corbeille|papelera|paperera|cestino|lixeira|lixo|prullenbak|kosz|koš|kôš|kuka"
    r"|papperskorg(en)?|papirkurv|roskakori|çöp kutusu|coș de gunoi|корзина|кошик|κάδος|sampah|thùng rác"
    r"|ถังขยะ|ゴミ箱|回收站|垃圾桶|휴지통"
)
_LOCKED = re.compile(
    r"locked folder|gesperrter ordner|dossier verrouillé|carpeta (bloqueada|privada)|cartella (bloccata|protetta)"
    r"|pasta (trancada|bloqueada)|vergrendelde map|ロックされたフォルダ"
)
_NO_ALBUM = re.compile(
    r"ar(ch|k|qu|ş|h|x)i[vwesu]\w*|арх[иі]в|アーカイブ|归档|封存|보관함|failed videos|untitled(\(\d+\))?"
)
_ALBUM_FILE = re.compile(r"m[eé]tad|метад|メタデータ|元数据|中繼資料|메타데이터")
_MOST_TRIED = 20


def in_takeout(folder: str) -> bool:
    """As in Takeout/Google Photos/Beach. Either name above it will do, since people rename and move them."""
    above, parent = os.path.split(key_of(os.path.dirname(folder)))
    return bool(("google" in parent and _PRODUCT.search(parent)) or _TAKEOUT.fullmatch(os.path.basename(above)))


def place_of(folder: str) -> tuple[str, str]:
    """What one folder has in common with itself in the export's other parts."""
    parent, name = os.path.split(key_of(folder))
    return os.path.basename(parent), name


def parts_within(tops: Sequence[str], folders: Iterable[str]) -> dict[tuple[str, str], list[str]]:
    """By place, what `tops` are or have of these `folders` in other parts. None of `tops` is listed."""
    names = defaultdict(list)
    for folder in folders:
        names[PurePath(folder).parts[-3:-1]].append(os.path.basename(folder))
    found = list(tops)
    for above, below in names.items():
        for top in tops:
            # It may be Google Photos itself, Takeout, or the part.
            for home in (top, os.path.join(top, above[-1]), os.path.join(top, *above)):
                if key_of(os.path.basename(home)) == key_of(above[-1]) and os.path.isdir(home):
                    found += filter(os.path.isdir, (os.path.join(home, name) for name in below))
    parts = defaultdict(list)
    for folder in sorted(filter(in_takeout, set(found))):
        parts[place_of(folder)].append(folder)
    return dict(parts)


def is_year_folder(name: str) -> bool:
    """Such as "Photos from 2019", and not "Wedding photos 2019"."""
    rest, years = _YEAR.subn(" ", name := key_of(name)[:MAX_TEXT])
    return bool(_DAY_FOLDER.fullmatch(name) or (years == 1 and _YEAR_FOLDER.fullmatch(rest)))


def left_out(folder: str) -> str | None:
    """By its name alone, for the pictures there whose JSON is lost."""
    name = key_of(os.path.basename(folder))
    return DELETED if _TRASH.fullmatch(name) else HIDDEN if _LOCKED.fullmatch(name) else None


def album_file(unclaimed: Sequence[str]) -> Listed | None:
    """What the album's own JSON says, if that is among the files that are no picture's."""
    plain = [path for path in unclaimed if "." not in stem_of(os.path.basename(path))]
    for path in sorted(plain, key=lambda path: not _is_named_for_an_album(path))[:_MOST_TRIED]:
        # Imported here, since most libraries have no JSON to spend pydantic's time on.
        from pibe_mcp.pictures.sidecars.takeout_json import read_album

        try:
            if album := read_album(path):
                is_googles = is_year_folder(album.title) and (album.is_old or not _may_be_typed(album.title))
                return Listed(Metadata() if is_googles else _in_album(album.title), (path,))
        except Malformed as error:
            if _is_named_for_an_album(path):
                return Listed(album_by_name(os.path.dirname(path)), (path,), (Fault(path, error.reason),))
    return None


def album_by_name(folder: str) -> Metadata:
    """Without the album's JSON. A name with a year may be a year folder in a language that is not listed."""
    name = os.path.basename(folder)
    if _YEAR.search(name) or _NO_ALBUM.fullmatch(key_of(name)) or left_out(folder):
        return Metadata()
    return _in_album(plain_text(name)[:MAX_TEXT])


def _in_album(title: str) -> Metadata:
    return Metadata(albums=(title,)) if title else Metadata()


def _may_be_typed(title: str) -> bool:
    """People call albums "Photos 2019" and "2019-06-10". Google words its own folders "Photos from 2019"."""
    return bool(_TYPED.fullmatch(key_of(title)))


def _is_named_for_an_album(path: str) -> bool:
    return bool(_ALBUM_FILE.match(key_of(os.path.basename(path))))
