"""What a copy of iCloud Photos says of its pictures. Its parts lie side by side, and one of them has all the albums:

iCloud Photos Part 1 of 2/Photos/             pictures, with Photo Details.csv, Photo Details-1.csv and so on
iCloud Photos Part 1 of 2/Albums/Summer.csv   names of pictures in any part
iCloud Photos Part 2 of 2/Recently Deleted/
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from pathlib import Path

from pibe_mcp.pictures.metadata import MAX_TEXT, Metadata, plain_text
from pibe_mcp.pictures.names import TABLE_ENDING, key_of, stem_of
from pibe_mcp.pictures.sidecars.beside import DELETED, HIDDEN, Fault, Listed, Listing
from pibe_mcp.pictures.sidecars.icloud_tables import Table, columns_of, read_table

SHARED_ALBUM_FILE = "AlbumInfo.json"
_DELETED = re.compile(
    r"recently ?deleted|zuletzt gelöscht|supprimée?s récemment|(eliminado|apagado)s? rec\w+|eliminati di recente"
    r"|recent verwijderd|недавно удал[её]нные|最近削除した項目|最近删除|最近刪除|최근 삭제된 항목"
    r"|suppressions récentes|senast raderade|nylig slettet|sist slettet|slettet for nylig|äskettäin poistetut"
    r"|ostatnio usunięte|naposledy smazáno|nemrég törölt|son silinenler|недавно видалені|πρόσφατες διαγραφές"
    r"|đã xóa gần đây|baru dihapus|ที่เพิ่งลบล่าสุด|נמחקו לאחרונה|المحذوفة مؤخرًا"
)
_HIDDEN = re.compile(
    r"hidden|ausgeblendet|masquée?s?|(photos|éléments) masquée?s|(itens )?ocult[oa]?s?|nascost[ei]|verborgen|dolda?"
    r"|gömda|skjulte?|kätketyt|ukryte|skryt[éoá]|rejtett|ascunse|skriveno|gizli|gizlenenler|скрытые|приховані|κρυφά"
    r"|(đã |bị )ẩn|tersembunyi|ซ่อนอยู่|מוסתר(ים|ות)?|مخفية|非表示|已隐藏|已隱藏|가려진 항목"
)
_FAVOURITES = re.compile(
    r"favou?rit(es?|en|er|os|as|s|i|ter)|favoris|favorieten|favoriler|preferit[is]|suosikit|ulubione|oblíbené"
    r"|obľúbené|kedvencek|избранное|улюблені|αγαπημένα|mục ưa thích|รายการโปรด|מועדפים|المفضلة|お気に入り"
    r"|个人收藏|喜好項目|즐겨찾는 항목"
)
_ALBUMS_FOLDER = re.compile(r"[aá]lb(um|en|un)\w*")
_PART_NAME = re.compile(r"[^/\\]*(?:icloud|\bpart\b)[^/\\]*", re.IGNORECASE)
# Lists that lie among the albums, and mark their pictures instead.
_MARKS = {
    _FAVOURITES: Metadata(favourite=True),
    _HIDDEN: Metadata(left_out=HIDDEN),
    _DELETED: Metadata(left_out=DELETED),
}
# A long list goes on in Summer-1.csv, Summer-2.csv and so on.
_CONTINUED = re.compile(r"(.+)-([1-9][0-9]{0,2})")
_TWO_FILES = (
    "the sidecar names a file that is in several parts of the export, so that line was not used, unless to hide them"
)
_TWO_ROWS = "the sidecar has lines that disagree about one file, so they were not used, unless to hide it"


def exports(listings: Mapping[str, Listing]) -> list[list[str]]:
    """The folders of each export, in all of its parts."""
    tabled = {folder for folder, listing in listings.items() if listing.tables}
    known = {export_of(folder) for folder in listings if _shows_an_export(folder, listings[folder])}
    usual = {"photos", *(_name(folder) for folder in tabled if export_of(folder) in known)}
    found = defaultdict(list)
    for folder in listings if known else ():
        if (_name(folder) in usual or is_deleted_folder(folder)) and (export := export_of(folder)) in known:
            found[export].append(folder)
    return list(found.values())


def is_deleted_folder(folder: str) -> bool:
    return bool(_DELETED.fullmatch(_name(folder)))


def is_table(path: str) -> bool:
    return path.lower().endswith(TABLE_ENDING)


def may_leave_out(table: str) -> bool:
    """Whether a table of an export can mark photos as hidden or deleted. At most its headings are read."""
    title = stem_of(_name(table))
    if numbered := _CONTINUED.fullmatch(title):
        title = numbered[1]
    if _HIDDEN.fullmatch(title) or _DELETED.fullmatch(title):
        return True
    return not _is_among_albums(table) and _has_details(table)


def may_be_in_an_export(folder: str) -> bool:
    """By its path alone."""
    return _name(folder) == "photos" or is_deleted_folder(folder) or export_of(folder) != os.path.dirname(folder)


def _name(path: str) -> str:
    return key_of(os.path.basename(path))


def _shows_an_export(folder: str, listing: Listing) -> bool:
    if "icloud" in _name(os.path.dirname(folder)):
        return True
    return any(_is_named_details(path) or _is_among_albums(path) for path in listing.tables)


def _is_named_details(path: str) -> bool:
    return _name(path).startswith("photo details")


def _has_details(path: str) -> bool:
    return _is_named_details(path) or {"imgname", "originalcreationdate"}.issubset(columns_of(path))


def _is_among_albums(path: str) -> bool:
    return bool(_ALBUMS_FOLDER.fullmatch(_name(os.path.dirname(path))))


def export_of(folder: str) -> str:
    """The path of its part, without the part's number."""
    return in_any_part(os.path.dirname(folder))


def in_any_part(path: str) -> str:
    return _PART_NAME.sub(lambda name: re.sub(r"\d", "", name[0]), path)


def listed_in(listings: Mapping[str, Listing]) -> dict[str, Listed]:
    """By picture, what the tables say in these folders: those of one export, or a single one."""
    details, albums = [], []
    for path in (path for listing in listings.values() for path in listing.tables):
        # Memories are lists too, which Apple made and not the user. They have another heading than albums.
        if _is_among_albums(path) or (len(listings) > 1 and columns_of(path) == ["images"]):
            albums.append(read_table(path))
        elif _has_details(path):
            details.append(read_table(path))
    if not details and not albums:
        return {}
    # Beside the export's own folders, a library may have others with a table of some kind.
    homes = {"photos", *(_name(os.path.dirname(table.path)) for table in details)}
    pictures = _Pictures(path for folder in listings if _name(folder) in homes for path in listings[folder].files)
    pictures.take_details(details)
    in_trash = {_name(path) for folder in filter(is_deleted_folder, listings) for path in listings[folder].files}
    titles = set(map(_title, albums))
    for table in albums:
        pictures.take_album(table, _said_by(_title(table), titles), in_trash)
    return pictures.listed


def lists_favourites(table: Path) -> bool:
    """By its name, and those of the lists beside it."""
    return _said_by(table.stem, {other.stem for other in table.parent.glob("*.csv")}).favourite


def _title(table: Table) -> str:
    return plain_text(stem_of(os.path.basename(table.path)))[:MAX_TEXT]


def _said_by(title: str, titles: Set[str]) -> Metadata:
    """What a list with this title says of its pictures. `titles` are those of all the lists."""
    if numbered := _CONTINUED.fullmatch(title):
        first, number = numbered[1], int(numbered[2])
        if titles >= {first, *(f"{first}-{earlier}" for earlier in range(1, number))}:
            title = first
    return next((mark for words, mark in _MARKS.items() if words.fullmatch(key_of(title))), Metadata(albums=(title,)))


def _in_doubt(said: Iterable[Metadata], source: str, reason: str) -> Listed:
    """A picture that may be the hidden one stays hidden."""
    left_out = HIDDEN if any(each.left_out == HIDDEN for each in said) else None
    return Listed(Metadata(left_out=left_out), (source,), (Fault(source, reason),))


class _Pictures:
    def __init__(self, paths: Iterable[str]) -> None:
        self.listed: dict[str, Listed] = {}
        self._paths = list(paths)
        self._named: dict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            self._named[_name(path)].append(path)

    def take_details(self, tables: list[Table]) -> None:
        """Names repeat, so a row is for the file in its own folder. Without one, it is for a file that has no row."""
        own, stray = defaultdict(list), defaultdict(list)
        for table in tables:
            folder = os.path.dirname(table.path)
            for name, metadata in table.rows:
                namesakes = self._named.get(name, [])
                if here := [path for path in namesakes if os.path.dirname(path) == folder]:
                    own[here[0]].append((table.path, metadata))
                elif len(namesakes) == 1 and metadata.left_out != DELETED:
                    stray[namesakes[0]].append((table.path, metadata))
                elif metadata.left_out == HIDDEN:
                    for path in namesakes:
                        stray[path].append((table.path, Metadata(left_out=HIDDEN)))
            self._note_fault(table, (path for path in self._paths if os.path.dirname(path) == folder))
        for path, rows in (stray | own).items():
            # A photo that was deleted may have had the name of one that was kept.
            (source, metadata), *others = [row for row in rows if row[1].left_out != DELETED] or rows
            if all(other == metadata for _, other in others):
                self._note(path, Listed(metadata, (source,)))
            else:
                self._note(path, _in_doubt((said for _, said in rows), source, _TWO_ROWS))

    def take_album(self, table: Table, said: Metadata, in_trash: Set[str]) -> None:
        """A list of deleted photos means the file in the trash, if that has one of the name."""
        member, unsure = Listed(said, (table.path,)), _in_doubt([said], table.path, _TWO_FILES)
        for name in dict(table.rows):
            if said.left_out == DELETED and name in in_trash:
                continue
            paths = [p for p in self._named.get(name, ()) if self.listed.get(p, Listed()).metadata.left_out != DELETED]
            listed = member if _are_copies(paths) else unsure
            for path in paths:
                self._note(path, listed)
        self._note_fault(table, self._paths)

    def _note_fault(self, table: Table, paths: Iterable[str]) -> None:
        """A fault is reported for as long as one of the pictures that it may concern is in sight."""
        if table.fault:
            for path in paths:
                self._note(path, Listed(Metadata(), (table.path,), (table.fault,)))

    def _note(self, path: str, listed: Listed) -> None:
        self.listed[path] = self.listed[path].joined(listed) if path in self.listed else listed


def _are_copies(paths: list[str]) -> bool:
    try:
        return len(paths) < 2 or len(set(map(os.path.getsize, paths))) == 1
    except OSError:
        return False
