"""The benchmarks' sets, laid out from small archives that have the downloads' layout."""

import io
import tarfile
import zipfile

import pytest

from benchmarks.public_data import main


def zipped(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return str(path)


def laid_out(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_caltech_is_the_first_51_of_each_class_without_faces_and_background(tmp_path, capsys):
    sizes = {"ant": 3, "watch": 60, "Faces": 2, "Faces_easy": 2, "BACKGROUND_Google": 2}
    names = [f"{label}/image_{number:04}.jpg" for label, size in sizes.items() for number in range(size, 0, -1)]
    packed = io.BytesIO()
    with tarfile.open(None, "w:gz", packed) as tar:
        for name in [*names, "watch/._image_0001.jpg", "BACKGROUND_Google/tmp"]:
            member = tarfile.TarInfo(f"101_ObjectCategories/{name}")
            member.size = len(name)
            tar.addfile(member, io.BytesIO(name.encode()))
    download = zipped(tmp_path / "a.zip", {"caltech-101/101_ObjectCategories.tar.gz": packed.getvalue()})
    main([str(tmp_path / "data"), "--caltech", download])
    wanted = [f"{label}/image_{n:04}.jpg" for label, size in (("ant", 3), ("watch", 51)) for n in range(1, size + 1)]
    assert laid_out(tmp_path / "data" / "caltech") == {name: name for name in wanted}
    assert "54 photos. The docs' figures are from 4,685." in capsys.readouterr().out


def test_grocery_is_the_first_15_of_each_class_in_the_test_split(tmp_path):
    gala = [f"Fruit/Apple/Royal-Gala/Royal-Gala_{number:03}.jpg" for number in range(1, 21)]
    leek = "Vegetables/Leek/Leek_001.jpg"
    entries = {
        f"GroceryStoreDataset-fc80/dataset/{split}/{name}": split
        for split in ("test", "train", "val")
        for name in [leek, *reversed(gala), "Fruit/"]
    }
    main([str(tmp_path / "data"), "--grocery", zipped(tmp_path / "a.zip", entries)])
    assert laid_out(tmp_path / "data" / "grocery") == dict.fromkeys([*gala[:15], leek], "test")


def test_stock_has_its_themes_from_both_splits_with_their_keywords(tmp_path):
    entries = {
        "labels/words": "owl\nmoon\nbarn\n",
        "labels/training_label": "1003 3 1  \n10000 2   \n100001 2\n",
        "labels/test_label": "1001 1 2 \n1001 1 2 \n\n",
        "train_jpeg/1003.jpeg": "a",
        "train_jpeg/10000.jpeg": "another theme",
        "train_jpeg/100001.jpeg": "b",
        "test_jpeg/1001.jpeg": "c",
        "process_test_jpeg/1001.jpeg": "with noise added",
    }
    download = zipped(tmp_path / "a.zip", {f"corel-5k-6fc9/{name}": text for name, text in entries.items()})
    main([str(tmp_path / "data"), "--stock", download])
    assert laid_out(tmp_path / "data" / "stock") == {
        "1003.jpeg": "a",
        "100001.jpeg": "b",
        "1001.jpeg": "c",
        "LABELS.csv": "file,theme,keywords\n100001.jpeg,100,moon\n1001.jpeg,1,owl moon\n1003.jpeg,1,barn owl\n",
    }


@pytest.mark.parametrize("name", ["caltech", "grocery", "stock"])
def test_a_wrong_download_is_named_and_writes_nothing(tmp_path, name):
    (page := tmp_path / "page.zip").write_text("<html>Not found</html>")
    for download in (str(page), zipped(tmp_path / "other.zip", {"other/a.jpg": ""}), str(tmp_path / "absent.zip")):
        with pytest.raises(SystemExit) as refusal:
            main([str(tmp_path / "data"), f"--{name}", download])
        assert download in str(refusal.value)
    assert not (tmp_path / "data").exists()


def test_nothing_is_written_over_a_set_or_outside_it(tmp_path):
    download = zipped(tmp_path / "a.zip", {"top/dataset/test/../../outside.jpg": ""})
    with pytest.raises(SystemExit, match="layout"):
        main([str(tmp_path / "data"), "--grocery", download])
    (tmp_path / "data" / "grocery").mkdir(parents=True)
    with pytest.raises(SystemExit, match="exists"):
        main([str(tmp_path / "data"), "--grocery", download])
    assert list(laid_out(tmp_path / "data")) == [] and not (tmp_path / "outside.jpg").exists()
