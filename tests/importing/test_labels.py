import hashlib
import json

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange import coco_in
from pibe_mcp.exchange.coco_in import read_coco
from pibe_mcp.exchange.yolo_in import read_data_set
from pibe_mcp.service.changing import importing

pytestmark = pytest.mark.anyio

TRAIN = {f"images/train/{seed:04}.jpg": seed for seed in range(3)}
BOX = "0.5 0.5 0.2 0.2"


async def table(library, text, **options):
    library.put({"table.csv": text})
    return await library.pibe.import_table(library.folder / "table.csv", **options)


async def test_names_and_ids_find_their_pictures(library):
    await library.scan(TRAIN)
    for text in (
        "filename,label\n0000.jpg,cat\n0001.JPG,dog\n",
        "id,label\n0000,cat\n0001,dog\n",
        "image_id,breed\n0,cat\n1,dog\n",
        "file,class\ntrain/0000.jpg,cat\ntrain\\0001,dog\n",
    ):
        preview = await table(library, text)
        assert "classes become albums" in preview.text and "by name or id: 2 files, in 1 folder" in preview.text
        assert await library.commit(preview) == ({"cat": {0}, "dog": {1}}, {})
        await library.pibe.call("undo")


async def test_a_name_that_two_pictures_have_is_refused_until_a_folder_is_named(library):
    await library.scan(TRAIN | {"images/test/0001.jpg": 7, "images/test/0000.jpg": 0})
    text = "id,label\n0000,cat\n0001,dog\n"
    with pytest.raises(PibeError, match="line 3: “0001” could be several pictures: .*test.*train.*--within"):
        await table(library, text)
    with pytest.raises(PibeError, match="No scanned picture is in"):
        await table(library, text, within=library.folder / "train")
    preview = await table(library, text, within=library.folder / "images/train")
    assert await library.commit(preview) == ({"cat": {0}, "dog": {1}}, {})


async def test_several_rows_for_a_file_give_tags(library):
    await library.scan(TRAIN)
    preview = await table(library, "filename,class,xmin\n0000.jpg,cat,1\n0000.jpg,dog,9\n0001.jpg,Dog,1\n0002.jpg,,\n")
    assert "classes become tags" in preview.text
    assert await library.commit(preview) == ({}, {"cat": {0}, "dog": {0, 1}})
    albums, tags = await library.commit(await table(library, "path,album\n0002.jpg,Rome\n0002.jpg,Oslo\n"))
    assert albums == {"Rome": {2}} and tags["Oslo"] == {2}


async def test_rows_for_an_excluded_folder_are_counted_and_not_named(library):
    await library.scan(TRAIN | {"secret/a.jpg": 8}, exclude=["secret/"])
    preview = await table(library, "path,album\n0000.jpg,Rome\nsecret/a.jpg,Oslo\n")
    assert "passed over: 1 row" in preview.text and "secret" not in preview.text and "Oslo" not in preview.text


async def test_a_file_that_is_there_but_not_scanned_is_not_taken_for_its_namesake(library):
    await library.scan({"set/small/train/0000.jpg": 0, "train/0000.jpg": 8}, "set")
    with pytest.raises(PibeError, match="does not hold: line 2"):
        await table(library, "path,album\ntrain/0000.jpg,Rome\n")


async def test_too_many_albums_or_tags_are_refused(library, monkeypatch):
    await library.scan(TRAIN)
    for column, limit in (("album", "MAX_ALBUMS"), ("tag", "MAX_TAGS")):
        monkeypatch.setattr(importing, limit, 1)
        with pytest.raises(PibeError, match=f"up to 1 {column}s"):
            await table(library, f"id,{column}\n0,a\n1,b\n")


async def test_a_manifest_with_a_row_for_each_file_brings_back_captions_and_the_order(library):
    await library.scan(TRAIN | {"copy.jpg": 0})

    def row(name, caption, position, path=None):
        digest = hashlib.sha256((library.folder / name).read_bytes()).hexdigest()
        return f"i9,{library.folder / name if path is None else path},A,c9,Book,{digest},{caption},{position}\n"

    text = "id,path,album,cluster,tags,sha256,caption,position\n" + "".join(
        [
            row("images/train/0000.jpg", "'=Two", 2),
            row("copy.jpg", "'=Two", 2),
            row("images/train/0001.jpg", "", 10),
            row("images/train/0002.jpg", "One", 1, path=""),
        ]
    )
    preview = await table(library, text)
    assert preview.facts["notes"] == []
    assert await library.commit(preview) == ({"A": {0, 1, 2}}, {"Book": {0, 1, 2}})
    refs = [await library.ref(seed) for seed in (2, 0, 1)]
    shown = await library.pibe.call("browse", where={"tag": "Book"}, order="given")
    assert [tile["ref"] for tile in shown.facts["tiles"]] == refs
    assert "“=Two”" in (await library.pibe.call("look", images=[refs[1]])).text
    for again in (text, "".join(text.splitlines(keepends=True)[:-1])):
        with pytest.raises(PibeError, match="change nothing"):
            await table(library, again)


async def test_captions_past_the_limit_come_with_the_next_import(library, monkeypatch):
    monkeypatch.setattr("pibe_mcp.service.exchanging.import_table.MAX_CAPTIONS", 1)
    await library.scan(TRAIN)
    text = "id,path,album,cluster,caption\ni1,0000.jpg,,c1,First\ni2,0001.jpg,,c1,Second\n"
    await library.commit(preview := await table(library, text))
    assert "For the other 1 caption" in preview.text
    await library.commit(await table(library, text))
    looked = await library.pibe.call("look", images=[await library.ref(0), await library.ref(1)])
    assert "“First”" in looked.text and "“Second”" in looked.text


async def test_rows_that_name_no_picture_are_refused_or_named(library):
    await library.scan(TRAIN)
    with pytest.raises(PibeError, match="line 3 “Total”"):
        await table(library, "id,label\n0000,cat\nTotal,\n")
    assert "1 row (line 3)" in (await table(library, "Images\n0000.jpg\xa0\n```\n")).text


def yolo(images="images/train", labels="labels/train"):
    texts = [f"0 {BOX}\n0 {BOX}\n1 0.1 0.1 0.9 0.1 0.5 0.9\n", f"1.0\t{BOX}\r\n\r\n", ""]
    pictures = {f"{images}/{seed}.jpg": seed for seed in range(4)}
    return pictures | {f"{labels}/{seed}.txt": text for seed, text in enumerate(texts)}


@pytest.mark.parametrize(
    ("files", "named", "scanned"),
    [
        (yolo() | {"data.yaml": "train: images/train\nnames: [cat, no]\n"}, "data.yaml", ""),
        (yolo() | {"data.yaml": "path: /gone\ntrain: train.txt\nnames:\n  1: no\n  0: cat\n"}, "", "images"),
        (yolo("a/images", "a/labels") | {"data.yaml": "val: ../a/images\nnc: 2\nnames: ['cat', 'no']"}, "", ""),
        (yolo() | {"labels/train/classes.txt": "cat\r\nno\r\n\r\n"}, "labels/train/classes.txt", ""),
        (yolo("obj", "obj") | {"classes.txt": "cat\nno"}, "", ""),
    ],
)
async def test_yolo_classes_become_tags(library, files, named, scanned):
    await library.scan(files, scanned)
    preview = await library.pibe.import_yolo(library.folder / named)
    assert "1 with one class, 1 with several and 1 with none" in preview.text
    assert "Without a label file: 1 image" in preview.text
    assert await library.commit(preview) == ({}, {"cat": {0}, "no": {0, 1}})


@pytest.mark.parametrize("scanned", ["", "images"])
async def test_excluded_label_files_are_not_read(library, scanned):
    files = yolo() | {"images/val/5.jpg": 5, "labels/val/5.txt": "private words", "classes.txt": "cat\ndog"}
    await library.scan(files | {"labels/.pibeignore": "val/\n"}, scanned)
    (library.folder / "labels/train/3.txt").symlink_to(library.folder / "labels/val/5.txt")
    assert await library.commit(await library.pibe.import_yolo(library.folder)) == ({}, {"cat": {0}, "dog": {0, 1}})


@pytest.mark.parametrize(
    ("classes", "label", "message"),
    [
        ("names: [cat]", f"0 {BOX}\n1 {BOX}", "line 2: .* has no class 1"),
        ("names: [cat]", f"cat {BOX}", "line 1: .* not a YOLO label"),
        ("names: [cat]", "0.5 0.5 0.2 0.2", "not a YOLO label"),
        ("names: [cat]", "0 0,5 0,5 0,2 0,2", "not a YOLO label"),
        ("names: [cat", "", "not valid YAML"),
        ("nc: 2", "", "does not list its classes"),
        ("names: [[cat]]", "", "does not list its classes"),
        ("nc: 2\nnames: [cat]", "", "`nc` is not"),
        ("names: [cat, '']", "", "class 1: .* can't be the name"),
    ],
)
def test_bad_yolo_files_are_refused_with_their_cause(tmp_path, classes, label, message):
    (tmp_path / "data.yaml").write_text(classes)
    (tmp_path / "a.txt").write_text(label)
    with pytest.raises(PibeError, match=message):
        read_data_set(tmp_path / "data.yaml").read_labels(tmp_path / "a.txt")


def coco(names, objects, categories=("cat", "dog"), **more):
    """`objects` are pairs of an image's and a category's place in their lists."""
    found = {
        "images": [{"id": at, "file_name": name} for at, name in enumerate(names)],
        "annotations": [{"image_id": str(i), "category_id": c + 1.0, "bbox": [0, 0, 1, 1]} for i, c in objects],
        "categories": [{"id": at, "name": name} for at, name in enumerate(categories, 1)],
    }
    return json.dumps(found | more)


@pytest.mark.parametrize(
    ("pictures", "labels"),
    [
        ("{}", "annotations/instances_{}.json"),
        ("images/{}", "annotations/instances_{}.json"),
        ("{}", "{}/_annotations.coco.json"),
    ],
)
async def test_coco_splits_keep_to_their_own_pictures_and_categories(library, pictures, labels):
    train, val, test = (pictures.format(split) for split in ("train", "val", "test"))
    files = {f"{train}/1.jpg": 0, f"{train}/2.jpg": 1, f"{val}/1.jpg": 2, f"{test}/2.jpg": 3} | {
        labels.format("train"): coco(["1.jpg", "2.jpg"], [(0, 0), (0, 1), (0, 1)]),
        labels.format("val"): coco(["1.jpg"], [(0, 0)], ["dog"]),
        labels.format("test"): coco(["2.jpg"], [(0, 0)], ["bird"]),
        "annotations/captions_val.json": "{}",
        "secret/instances.json": "private words",
    }
    await library.scan(files, exclude=[f"{test}/", "secret/"])
    assert await library.commit(await library.pibe.import_coco(library.folder)) == ({}, {"cat": {0}, "dog": {0, 2}})
    with pytest.raises(PibeError, match="holds none of the 1 picture"):
        await library.pibe.import_coco(library.folder / labels.format("test"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (coco(["a.jpg"], [(0, 0)])[:-9], "not valid JSON"),
        ("[]", "not a COCO instances file"),
        ('{"images": [{"id": 1}], "categories": []}', r"`file_name`.*images\[0\]"),
        (coco(["a.jpg"], [(0, 0), (4, 0)]), r"annotations\[1\]: the image_id “4”"),
        (coco(["a.jpg"], [(0, 6)]), "the category_id “7”"),
        (coco([], [], images=[{"id": 1, "file_name": name} for name in "ab"]), r"images\[1\]: .* the id “1” too"),
        (coco([], [], ["a\x1bb"]), r"categories\[0\]: .* can't be the name"),
        (" " * 1_001, "larger than"),
    ],
)
def test_bad_coco_files_are_refused_with_their_cause(tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(coco_in, "MAX_BYTES", 1_000)
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(PibeError, match=message):
        read_coco(tmp_path / "a.json")
