import csv
import errno
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from dataclasses import replace

import pytest
from PIL import Image

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange import copies, gallery, table_out
from pibe_mcp.exchange.draft import drafted
from pibe_mcp.exchange.manifest import ExportedImage, Original
from pibe_mcp.exchange.sources import Sources
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.xmp import with_sidecar
from tests.pictures.samples import card, encoded

METADATA = Metadata("2019-07-04T18:02:11", "+02:00", "Acme One", -33.8567, 151.2153, ("sea",), 4)
BLANK = ExportedImage("i1", (), (), (), "c1", (), 96, 64, METADATA, False, "ab12")


def original(path):
    return Original(path, hashlib.sha256(os.fsencode(path)).hexdigest(), 0, 0)


@pytest.fixture
def item(tmp_path):
    """Makes an item whose files each hold their own path."""
    made = []

    def item(name="a.jpg", *companions, **fields):
        folder = tmp_path / "photos" / str(len(made))
        folder.mkdir(parents=True)
        paths = tuple(str(folder / each) for each in (name, *companions))
        for path in paths:
            with open(path, "wb") as file:
                file.write(os.fsencode(path))
        originals = tuple(map(original, paths))
        made.append(replace(BLANK, id=f"i{len(made)}", files=originals[:1], raws=originals[1:], **fields))
        return made[-1]

    return item


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "out"


def copy(items, out, links=False, progress=lambda done, total: None):
    sources = Sources([str(out.parents[1] / "photos")])
    with drafted(out) as draft:
        return copies.write(items, draft.path, sources, links=links, progress=progress)


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def pictures(folder):
    return [name for name in files(folder) if not name.endswith(".xmp")]


def test_copies_form_a_folder_tree_of_independent_files_with_their_dates(item, out):
    items = [item(folders=("Trips", "Nice")), item("b.png")]
    os.utime(items[0].files[0].path, (10**9, 10**9))
    steps = []
    written = copy(items, out, progress=lambda *step: steps.append(step))
    assert (written.count, written.left_out, steps) == (2, [], [(1, 2), (2, 2)])
    assert pictures(out) == ["Trips/Nice/a.jpg", "b.png"]
    made = out / "Trips/Nice/a.jpg"
    assert made.read_text() == items[0].files[0].path
    assert (made.is_symlink(), made.stat().st_nlink, made.stat().st_mtime) == (False, 1, 10**9)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_links_are_symbolic_and_their_sidecars_stay_in_the_export(item, out, tmp_path):
    linked = item()
    copy([linked], out, links=True)
    assert (out / "a.jpg").readlink().samefile(linked.files[0].path)
    assert (files(out), files(tmp_path / "photos")) == (["a.jpg", "a.jpg.xmp"], ["0/a.jpg"])


def test_an_existing_destination_is_refused(item, out):
    copy([item()], out)
    with pytest.raises(PibeError, match="never overwrites"):
        copy([item("b.jpg")], out)
    assert pictures(out) == ["a.jpg"]


def test_no_cluster_name_leaves_the_destination_or_shares_a_folder(item, out, tmp_path):
    names = ["..", ".", "", "../up", str(tmp_path / "abs"), "a\\..\\b", "C:", "CON", "nul.txt", "x.", "x", "X", "\0\n"]
    names += ["é", "e\u0301", "é" * 400, "é" * 401, "\udce9", "a.jpg"]
    written = copy([item(), *(item(folders=(name,)) for name in names)], out)
    assert (written.count, written.left_out) == (len(names) + 1, [])
    assert (sorted(os.listdir(tmp_path)), os.listdir(out.parent)) == (["exports", "photos"], ["out"])
    made = [name for name in os.listdir(out) if name != "a.jpg.xmp"]
    assert len({unicodedata.normalize("NFC", name.lower()) for name in made}) == len(names) + 1
    for name in made:
        assert len(name.encode()) <= 255
        assert not re.search(r'[<>:"/\\|?*\0-\x1f]|^\.|[. ]$|^(con|nul)(\.|$)', name, re.IGNORECASE)


def test_files_of_one_name_are_numbered_with_their_companions(item, out):
    items = [item("a.CR2"), item("a.jpg", "a.cr2"), item("A.JPG"), item("a.jpg"), item("x" * 251 + ".jpg")]
    copy(items, out)
    assert pictures(out) == ["A (3).JPG", "a (2).cr2", "a (2).jpg", "a (4).jpg", "a.CR2", "x" * 200 + ".jpg"]
    assert (out / "a (2).cr2").read_text() == items[1].raws[0].path


def test_a_missing_file_is_reported_and_another_copy_is_used_if_there_is_one(item, out):
    twice, pair = item(), item("b.jpg", "b.nef")
    os.remove(pair.raws[0].path)
    written = copy(
        [replace(BLANK, id="i9", missing=True), replace(twice, files=(original("a.jpg"), *twice.files)), pair], out
    )
    assert (written.count, pictures(out)) == (2, ["a.jpg", "b.jpg"])
    assert written.left_out == [("i9", "the file is missing"), ("i1", "its .nef file: the file is missing")]


def test_a_full_disk_stops_the_export_and_leaves_nothing(item, out, monkeypatch):
    def fill(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "utime", fill)
    with pytest.raises(PibeError, match="No space left"):
        copy([item()], out)
    assert os.listdir(out.parent) == []


def test_sidecars_have_the_names_that_each_program_looks_for_and_can_be_read_back(item, out):
    copy([item("a.jpg", "a.nef", albums=("Nice",), tags=("<b>\x07&",))], out)
    assert files(out) == ["a.jpg", "a.jpg.xmp", "a.nef", "a.nef.xmp", "a.xmp"]
    expected = Metadata(METADATA.taken, METADATA.offset, keywords=("Nice", "<b> &", "sea"), rating=4)
    assert with_sidecar(Metadata(), str(out / "a.xmp")) == expected


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
def test_exiftool_reads_the_hierarchical_keywords(item, out):
    copy([item(albums=("Été", "AC/DC|live"), tags=("a&b",))], out)
    (tags,) = json.loads(subprocess.check_output(["exiftool", "-json", "-validate", "-all", out / "a.jpg.xmp"]))
    assert tags["HierarchicalSubject"] == ["Été|AC/DC¦live", "a&b", "sea"]
    assert tags["TagsList"] == ["Été/AC∕DC|live", "a&b", "sea"]
    assert tags["Subject"] == ["Été", "AC/DC|live", "a&b", "sea"]
    assert (tags["Rating"], tags["Validate"]) == (4, "OK")


def test_text_that_would_be_a_formula_is_guarded_and_numbers_are_not():
    stream = io.StringIO(newline="")
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "＝1", "'=1"]
    table_out.write_csv([formulas, ['a,"b"\n=c', -1.5, None, True]], ["=head"], stream)
    assert list(csv.reader(io.StringIO(stream.getvalue()))) == [
        ["'=head"],
        [f"'{formula}" for formula in formulas],
        ['a,"b"\n=c', "-1.5", "", "true"],
    ]


@pytest.mark.parametrize("coordinates", [False, True])
def test_the_manifest_has_coordinates_only_on_request(coordinates):
    stream = io.StringIO()
    table_out.manifest(
        [replace(BLANK, files=(Original("/a.jpg", "ab12", 0, 0),), albums=("=A", "B"), tags=("x", "y"))],
        stream,
        coordinates=coordinates,
    )
    assert stream.getvalue().splitlines() == [
        "id,path,album,cluster,tags,width,height,taken,camera,rating,missing,sha256"
        + ",latitude,longitude" * coordinates
        + ",position,caption,people,place,kind,raw",
        "i1,/a.jpg,'=A/B,c1,x; y,96,64,2019-07-04T18:02:11,Acme One,4,false,ab12"
        + ",-33.8567,151.2153" * coordinates
        + ",,,,,photo,false",
    ]


def publish(items, out, title="Summer"):
    jpeg = encoded(card(900, 600))
    jpegs = [None if item.missing else jpeg for item in items]
    with drafted(out) as draft:
        return gallery.write(items, draft.path, title=title, about={}, jpegs=jpegs, progress=lambda done, total: None)


def test_every_picture_of_a_gallery_is_reached_from_its_index_by_local_links(out, monkeypatch):
    monkeypatch.setattr(gallery, "PAGE_SIZE", 2)
    items = [replace(BLANK, folders=folders) for folders in [(), (), (), ("A",), ("A", "B"), ("C",)]]
    written = publish([*items, replace(BLANK, id="i7", missing=True)], out)
    assert (written.count, written.left_out) == (6, [("i7", "the file is missing")])
    reached = ["index.html"]
    for name in reached:
        if name.endswith(".html"):
            links = re.findall(r'(?:href|src)="(?!data:)([^"]+)"', (out / name).read_text("utf-8"))
            reached += sorted(set(links) - set(reached))
    assert sorted(reached) == files(out)
    assert (out / "index.html").read_text("utf-8").count('<a href="pictures/') == 2
    with Image.open(out / "pictures/0/5-small.jpg") as thumbnail:
        assert thumbnail.size == (540, 360)


def test_a_gallery_keeps_names_as_text_and_holds_no_place_or_path(out):
    markup = '"><script>alert(1)</script>'
    private = replace(BLANK, files=(original("/home/someone/secret.jpg"),), folders=(markup,), tags=(markup, "\udce9"))
    publish([private, BLANK], out, title=markup)
    everything = b"".join((out / name).read_bytes() for name in files(out))
    assert b"&lt;script&gt;alert" in everything
    assert not re.search(rb"<script>alert|someone|secret|33\.85|151\.2|https?:", everything)


def test_an_empty_gallery_still_has_its_index(out):
    assert publish([], out).count == 0
    assert "0 pictures" in (out / "index.html").read_text("utf-8")
