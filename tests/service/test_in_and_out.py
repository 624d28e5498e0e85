import csv
import os
import sys
from dataclasses import replace

import numpy as np
import pytest

from pibe_mcp.errors import PibeError
from tests import samples
from tests.state import create, move, refs, state

pytestmark = pytest.mark.anyio


async def commit(pibe, preview):
    await pibe.call("commit", preview=preview.facts["preview"])
    return await state(pibe)


async def test_copies_follow_the_albums_as_of_an_event(own, photos, tmp_path):
    now = await state(own)
    await own.change(create("Top", ["i2"]), create("../../Out", ["i1"], under="Top"))
    await own.change(move(["i3"], "Top"))
    await own.call("export", format="copies", cluster="Top", at="e2", to=str(out := tmp_path / "deep" / "out"))
    copies = sorted(out.rglob("*.jpg"), key=lambda path: -len(path.parts))
    assert [path.read_bytes() for path in copies] == [
        (photos / now.images[ref]["paths"][0]).read_bytes() for ref in ("i1", "i2")
    ]
    assert all(path.stat().st_nlink == 1 for path in copies) and len(list(out.rglob("*.xmp"))) == 2
    assert list((tmp_path / "deep").iterdir()) == [out]


async def test_an_export_never_overwrites_or_enters_a_scanned_folder(own, photos, tmp_path):
    (tmp_path / "taken.csv").write_text("mine")
    (tmp_path / "link").symlink_to(photos)
    for to, message in (
        (tmp_path / "taken.csv", "never overwrites"),
        (photos / "x", "scanned folder"),
        (tmp_path / "link" / "x", "scanned folder"),
    ):
        with pytest.raises(PibeError, match=message):
            await own.call("export", format="csv", to=str(to))
    assert (tmp_path / "taken.csv").read_text() == "mine"


async def test_a_remote_caller_exports_only_under_the_export_folder(own, tmp_path):
    own.caller = replace(own.caller, via="mcp")
    for to in (str(tmp_path / "x"), "../x", "a/../../x", "."):
        with pytest.raises(PibeError, match="only under"):
            await own.call("export", format="json", to=to)
    await own.call("export", format="gallery", to="show")
    assert (own.collection.folder / "exports" / "show" / "index.html").exists()


async def test_a_slow_call_becomes_a_job_that_status_reports(own, monkeypatch):
    own.caller = replace(own.caller, via="mcp")
    with monkeypatch.context() as patch:
        patch.setattr("pibe_mcp.service.dispatch.PATIENCE_SECONDS", 0)
        assert (await own.call("export", format="copies")).facts["job"] == "j1"
    await own.collection.jobs.recent[0].task
    assert "Job j1 (export) is done: Exported 36 images" in (await own.call("status")).text


async def test_folders_import_as_one_undoable_change(own, photos):
    samples.save(photos / "red" / "dark" / "x.jpg", samples.picture(900))
    await own.scan()
    before = await state(own)
    after = await commit(own, await own.import_folders())
    assert after.albums() == {name: set(before.in_folder(name)) for name in (*samples.FAMILIES, "dark")}
    assert after.clusters[after.named("dark")]["parent"] == after.named("red")
    assert (await own.call("undo")).facts["digest"] == before.digest


async def test_a_csv_export_imports_back(own, tmp_path):
    await own.change(
        create("=Sum", ["i1"]), create("AC/DC", ["i2"], under="=Sum"), {"do": "tag", "tag": "a, b; c", "images": ["i3"]}
    )
    expected = await state(own)
    await own.call("export", format="csv", to=str(table := tmp_path / "all.csv"))
    with open(table, encoding="utf-8") as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
    await own.call("undo")
    after = await commit(own, await own.import_table(table))
    assert after.albums() == expected.albums() and after.images == expected.images


async def test_the_export_of_an_ordered_tag_imports_back_with_its_captions(own, photos, tmp_path):
    (photos / "copy.jpg").write_bytes((photos / "red" / "00000.jpg").read_bytes())
    await own.scan()
    order = ["i30", (await state(own)).at(photos / "copy.jpg"), "i9"]
    await own.change(
        create("Best", order),
        {"do": "order", "tag": "Book", "images": order},
        {"do": "describe", "image": "i9", "text": '=One, "two"\nthree'},
    )
    expected = await state(own)
    await own.call("export", format="csv", where={"tag": "Book"}, to=str(table := tmp_path / "book.csv"))
    await own.call("undo")
    preview = await own.import_table(table)
    assert preview.facts["notes"] == [] and (await commit(own, preview)).albums() == expected.albums()
    await own.call("export", format="csv", where={"tag": "Book"}, to=str(again := tmp_path / "again.csv"))

    def said(path):
        with open(path, encoding="utf-8", newline="") as file:
            return [(row["id"], row["position"], row["caption"]) for row in csv.DictReader(file)]

    assert said(again) == said(table) and ("i9", "3") in [row[:2] for row in said(again) if row[2]]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
async def test_a_csv_export_with_a_file_name_that_is_not_utf8_imports_back(own, photos, tmp_path):
    path = samples.save(photos / os.fsdecode(b"caf\xe9.jpg"), samples.picture(900))
    await own.scan()
    await own.change(create("Café", [image := (await state(own)).at(path)]))
    await own.call("export", format="csv", to=str(table := tmp_path / "all.csv"))
    await own.call("undo")
    assert (await commit(own, await own.import_table(table))).members("Café") == {image}


async def test_names_that_look_alike_are_one_album_or_tag(own, tmp_path):
    spellings = ["Café 1", "Café\xa01", "Cafe\u0301 1", "Caf\u200bé\u202f1\ufeff"]
    rows = [f"red/{6 * row:05}.jpg,{name},{name}" for row, name in enumerate(spellings)]
    rows.append(f"red/00000.jpg,{spellings[1].upper()},")
    (table := tmp_path / "albums.csv").write_text("\n".join(["path,album,tags", *rows]), encoding="utf-8")
    after = await commit(own, await own.import_table(table))
    assert {name: len(images) for name, images in after.albums().items()} == {"Café 1": 4}
    await own.change({"do": "tag", "tag": spellings[3], "images": after.in_folder("blue")})
    assert {tag for image in (await state(own)).images.values() for tag in image["tags"]} == {"Café 1"}
    with pytest.raises(PibeError, match="already exists"):
        await own.change(create(spellings[1], after.in_folder("blue")))


async def test_a_csv_with_an_unknown_path_imports_nothing(own, tmp_path):
    (table := tmp_path / "albums.csv").write_text("File;Album\nRED\\00000.JPG;Reds\nred/nope.jpg;Reds\n")
    with pytest.raises(PibeError, match="1 path.*line 3 “red/nope.jpg”"):
        await own.import_table(table)
    table.write_text("File;Album\nRED\\00000.JPG;Reds\n")
    assert len((await commit(own, await own.import_table(table))).members("Reds")) == 1


async def test_own_vectors_become_the_descriptor(own, photos, tmp_path):
    now = await state(own)
    paths = [image["paths"][0] for image in now.images.values()]
    # Two groups that colour knows nothing of: even and odd ids.
    np.save(
        matrix := tmp_path / "v.npy", np.random.default_rng(0).normal(0, 0.1, (36, 8)) + np.eye(8)[np.arange(36) % 2]
    )
    (listing := tmp_path / "paths.txt").write_text("\n".join([*paths[:-1], "unknown.jpg"]))
    with pytest.raises(PibeError, match="row 35 “unknown.jpg”"):
        await own.import_vectors(matrix, listing)
    listing.write_text("\n".join(paths))
    await own.import_vectors(matrix, listing)
    assert {int(ref[1:]) % 2 for ref in refs(await own.call("search", like=["i1"], limit=18))} == {1}
    samples.save(photos / "later.jpg", samples.picture(900))
    status = (await own.scan()).facts
    assert (status["descriptor"], status["images"], status["waiting"]) == ("imported", 36, 1)
    assert (await own.call("undo")).facts["digest"] == now.digest
