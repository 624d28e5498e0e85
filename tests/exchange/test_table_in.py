import io

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange import table_in, text_in
from pibe_mcp.exchange.manifest import ExportedImage, Original
from pibe_mcp.exchange.table_in import TableRow, read_table
from pibe_mcp.exchange.table_out import manifest
from pibe_mcp.pictures.metadata import Metadata


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "t.csv").rows

    return read


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("path,album,tags\né.jpg,Trips/Rome,sun; sea\n", 2),
        ('\ufeffPath;Album;Tags\r\né.jpg;Trips/Rome;"sun; sea"\r\n', 2),
        ("sep=;\nfile;label;keywords\né.jpg;Trips/Rome;sun, sea", 3),
        ("Keywords\tNotes\tFile Name\tALBUM\rsun,sea\tx\té.jpg\tTrips/Rome\r", 2),
        ('My photos, 2024,,\n,,,\n,path,album,tags\n\n,é.jpg,Trips/Rome,"sun\nsea"\n,,,\n', 5),
        (' path , album , tags \n é.jpg\xa0, Trips / Rome/ , "sun;;sea; sun",,\n', 2),
        ("filename|path|label|album|tags\nx|é.jpg|Red|Trips/Rome|sun;sea\nfilename|path|label|album|tags\n", 2),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content, line):
    assert read(content) == [TableRow(line, "é.jpg", ("Trips", "Rome"), ("sun", "sea"))]


def test_either_column_may_be_absent_and_a_path_may_come_again(read):
    assert read("path,tag\na,x\na,y\nb") == [
        TableRow(2, "a", (), ("x",)),
        TableRow(3, "a", (), ("y",)),
        TableRow(4, "b", (), ()),
    ]
    assert read("path,album\na,'Tis the season") == [TableRow(2, "a", ("'Tis the season",), ())]


def test_a_data_sets_word_for_a_class_counts_only_where_no_other_column_does(read):
    assert read("id,breed\n007,pug") == [TableRow(2, "007", ("pug",), ())]
    assert read("id,path,tags,species,caption\n1,a.jpg,x,pug,Hi") == [TableRow(2, "a.jpg", (), ("x",))]


@pytest.mark.parametrize("content", ["Images\na.jpg\n", "imageName;;\r\na.jpg;;\r\n"])
def test_a_single_column_is_a_list(read, content):
    assert read(content) == [TableRow(2, "a.jpg", (), ())]


def test_commas_are_part_of_tags_where_semicolons_separate_them(read):
    assert [row.tags for row in read('path,tags\na,"Paris, France"\nb,x;y')] == [("Paris, France",), ("x", "y")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: no header"),
        ("a.jpg,Rome\n", "line 1: no header"),
        ("path,size\na.jpg,3\n", "line 1: no heading names albums"),
        ("path,album\n", "line 1: there are no rows"),
        ("Title\npath,album,Album\na,b,c", "line 2: columns 2 and 3 could each be the album"),
        ("path,album\na.jpg,Rome, Italy\n", "line 2: .* more cells .* quotation marks"),
        ('path,album\na.jpg,x\nb.jpg,"Rome\nc.jpg,Oslo\n', "line 3: the quotation marks"),
        ('path,album\na.jpg,"Rome\nb.jpg,Oslo"\n', "line 2: .* two lines"),
        ("path,album\n,Rome\n", "line 2: .* no path"),
        ("path,album\na.jpg,#N/A\n", "line 2: #N/A"),
        ("image,id\na.jpg,3\n", "line 1: no heading names albums"),
        ("id,pic,label\n1,0005.jpg,cat\n", "line 2: the id is “1”, but column 2 names"),
        (f"path,tags\na.jpg,{'x' * 121}\n", "line 2: a name is longer"),
        ("id,path,album,cluster,position\ni1,a.jpg,,c1,first\n", "line 2: the position"),
        ("id,path,album,cluster,caption\ni1,a.jpg,,c1,\x1b[31m\n", "line 2: the caption"),
        ("path,album\né.jpg,Rome\n".encode("cp1252"), "line 2: .*CSV UTF-8"),
        ("path,album\na.jpg,Rome\n".encode("utf-16"), "line 1: .*CSV UTF-8"),
        ("id,path,album,cluster\ni1,a.jpg,Café,c1\n".encode("cp1252"), "line 2: .*CSV UTF-8"),
        ("path,album\na.jpg,Rome\nb.jpg,Ro\0me\n", r"line 3: .*Ro\\x00me.* control character"),
        ("path,tags\na.jpg,sun;\x1b[31mred\n", "line 2: .* control character"),
    ],
)
def test_bad_or_ambiguous_input_is_refused_by_line(read, content, message):
    with pytest.raises(PibeError, match=message):
        read(content)


def test_an_export_reads_back_as_it_was(read):
    rows = [
        TableRow(2, "/a, b.jpg", ("=1+1", 'The "best"'), ("Paris, France",)),
        TableRow(3, "/c.jpg", ("'@home",), ("-5 °C",)),
        TableRow(4, "/d.jpg", ("#REF!",), ()),
        TableRow(5, "/e.jpg", (), ()),
    ]
    items = [
        ExportedImage("i1", (Original(row.path, "", 0, 0),), (), row.album, "c1", row.tags, 4, 3, Metadata(), False, "")
        for row in rows
    ]
    items.append(ExportedImage("i2", (), (), ("Lost",), "c2", (), 4, 3, Metadata(), True, ""))
    manifest(items, stream := io.StringIO(newline=""), coordinates=False)
    assert read(stream.getvalue()) == rows


def test_a_missing_or_oversized_file_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(PibeError, match="not a file"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(table_in, "MAX_LINES", 2)
    with pytest.raises(PibeError, match="more than 2 lines"):
        read("path,album\na.jpg,Rome\nb.jpg,Rome\n")
    monkeypatch.setattr(text_in, "MAX_BYTES", 10)
    with pytest.raises(PibeError, match="larger than"):
        read("path,album\na.jpg,Rome\n")


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("['cat', 'dog']", ["cat", "dog"]),
        ("['cat' 'dog']", ["cat", "dog"]),
        ("[cat, dog]", ["cat", "dog"]),
        (r'[""Paris, Texas"", ""caf\u00e9""]', ["Paris, Texas", "café"]),
        ("[3, 17]", ["3", "17"]),
        ("[]", []),
        ("[draft]", ["[draft]"]),
    ],
)
def test_a_cell_may_be_a_list(read, cell, labels):
    assert list(read(f'image,labels\na.jpg,"{cell}"')[0].tags) == labels
    assert [name for row in read(f'image,label\na.jpg,"{cell}"') for name in row.album] == labels


def test_a_table_may_have_a_column_for_each_class(read):
    rows = read(",filename,Cat,Big dog\n0,a.jpg,1,0\n1,b.jpg,1.0,TRUE\n2,c.jpg,0,0\n")
    expected = [("a.jpg", ("Cat",)), ("b.jpg", ("Cat",)), ("b.jpg", ("Big dog",)), ("c.jpg", ())]
    assert [(row.path, row.album) for row in rows] == expected


def test_a_label_with_a_confidence_of_nought_is_not_given(read):
    rows = read("ImageID,Source,LabelName,Confidence\na,verification,cat,1\nb,verification,cat,0\nc,machine,cat,0.7\n")
    assert [row.path for row in rows] == ["a", "c"]
    assert len(read("path,album,confidence\na.jpg,Cats,0\n")) == 1
