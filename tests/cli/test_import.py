import json

from tests import samples


def test_labels_and_an_exports_albums_come_in_from_the_command_line(pibe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["images/1.jpg", "Takeout/Google Photos/Lake/1.jpg"]):
        samples.save(tmp_path / "set" / name, samples.picture(seed))
    instances = {
        "images": [{"id": 1, "file_name": "1.jpg"}],
        "categories": [{"id": 1, "name": "bird"}],
        "annotations": [{"image_id": 1, "category_id": 1}],
    }
    for name, text in {
        "set/Takeout/Google Photos/Lake/metadata.json": '{"title": "The lake"}',
        "set/images/1.txt": "0 0.5 0.5 0.1 0.1",
        "set/classes.txt": "cat",
        "ids.csv": "id,label\n1,Pets",
        "coco.json": json.dumps(instances),
    }.items():
        (tmp_path / name).write_text(text)
    assert "pibe import albums" in pibe("scan", "set", "--descriptor", "color")
    assert "--within" in pibe("import", "csv", "ids.csv", code=1)
    assert "pibe import yolo data.yaml" in pibe("import", "yolo", code=1)
    pibe("import", "albums", "--commit")
    pibe("import", "yolo", "set", "--commit")
    pibe("import", "csv", "ids.csv", "--within", "set/images", "--commit")
    pibe("import", "coco", "coco.json", "--within", "set/images", "--commit")
    status = pibe("status", "--json")
    assert [album["name"] for album in status["albums"]] == ["Pets", "The lake"]
    assert status["tags"] == {"bird": 1, "cat": 1}
