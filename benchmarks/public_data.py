"""Lays out the labelled sets from zip files that you have downloaded. docs/benchmark-data.md says where they are."""

import argparse
import csv
import io
import sys
import tarfile
import zipfile
from collections import Counter
from pathlib import Path, PurePosixPath

CALTECH_PER_CLASS = 51
CALTECH_LEFT_OUT = {"Faces", "Faces_easy", "BACKGROUND_Google"}
GROCERY_PER_CLASS = 15
# A Corel photo's number is its theme's, followed by three digits.
STOCK_THEMES = {
    *(1, 12, 17, 21, 33, 41, 100, 102, 104, 109, 118, 120, 122),
    *(131, 142, 144, 148, 153, 163, 173, 182, 187, 201, 276, 335),
}
# How many photos each set had when the figures in the docs were measured.
MEASURED = {"caltech": 4_685, "grocery": 1_204, "stock": 2_500}


def first_of_each_folder(paths, count):
    taken = Counter()
    for path in sorted(paths):
        taken[path.parent] += 1
        if taken[path.parent] <= count:
            yield path


def is_photo(path):
    """Archives made on a Mac have a `._` file beside each real one."""
    return path.suffix == ".jpg" and not path.name.startswith(".")


def repository(archive):
    """A GitHub zip's entries, by their path in the repository. Its one top folder is named for the commit."""
    return {PurePosixPath(*PurePosixPath(name).parts[1:]): name for name in archive.namelist()}


def caltech(archive):
    photos = {}
    with archive.open("caltech-101/101_ObjectCategories.tar.gz") as packed, tarfile.open(None, "r|gz", packed) as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if member.isfile() and is_photo(path) and path.parent.name not in CALTECH_LEFT_OUT:
                photos[path.relative_to("101_ObjectCategories")] = tar.extractfile(member).read()
    return {path: photos[path] for path in first_of_each_folder(photos, CALTECH_PER_CLASS)}


def grocery(archive):
    entries = {
        path.relative_to("dataset/test"): name
        for path, name in repository(archive).items()
        if path.is_relative_to("dataset/test") and is_photo(path)
    }
    return {path: archive.read(entries[path]) for path in first_of_each_folder(entries, GROCERY_PER_CLASS)}


def stock(archive):
    entries = repository(archive)

    def read(path):
        return archive.read(entries[PurePosixPath(path)])

    words, files, rows = read("labels/words").decode().split(), {}, {}
    for labels, folder in (("labels/training_label", "train_jpeg"), ("labels/test_label", "test_jpeg")):
        # A line is a photo's number, and then its keywords as line numbers of `words`.
        for line in filter(str.strip, read(labels).decode().splitlines()):
            number, *keywords = map(int, line.split())
            if (theme := number // 1_000) in STOCK_THEMES:
                name = f"{number}.jpeg"
                files[PurePosixPath(name)] = read(f"{folder}/{name}")
                rows[name] = (name, theme, " ".join(words[keyword - 1] for keyword in keywords))
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([("file", "theme", "keywords"), *sorted(rows.values())])
    return files | {PurePosixPath("LABELS.csv"): table.getvalue().encode()}


SETS = {"caltech": caltech, "grocery": grocery, "stock": stock}


def lay_out(name, download, data):
    """Writes `data/name`, and returns how many photos it has. Nothing is written unless the download can be read."""
    if (folder := data / name).exists():
        sys.exit(f"{folder} exists. Remove it, or leave out --{name}.")
    advice = "docs/benchmark-data.md names the file to download."
    try:
        with zipfile.ZipFile(download) as archive:
            files = SETS[name](archive)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, tarfile.TarError) as error:
        sys.exit(f"{download} can't be read as the download of {name} ({error!r}). {advice}")
    photos = sum(path.suffix != ".csv" for path in files)
    if not photos or any(".." in path.parts for path in files):
        sys.exit(f"{download} does not have the layout of {name}. {advice}")
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return photos


def main(words=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.public_data", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that gets a subfolder for each set")
    for name in SETS:
        parser.add_argument(f"--{name}", type=Path, metavar="ZIP")
    arguments = parser.parse_args(words)
    downloads = {name: path for name in SETS if (path := getattr(arguments, name))}
    if not downloads:
        parser.error("name at least one download")
    for name, download in downloads.items():
        photos = lay_out(name, download, arguments.data)
        print(f"{arguments.data / name}: {photos:,} photos. The docs' figures are from {MEASURED[name]:,}.")


if __name__ == "__main__":
    main()
