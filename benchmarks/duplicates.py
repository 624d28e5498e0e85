"""What `duplicates` finds, and what it would let go, on generated copies of real photos and on generated documents.

    python -m benchmarks.duplicates photos WORK FOLDER... [--seed N] [--sheet pairs.png]
    python -m benchmarks.duplicates camera WORK FOLDER
    python -m benchmarks.duplicates documents WORK
    python -m benchmarks.duplicates scale WORK

Each writes a library and a collection under WORK, unless they are there, and asks it through the Python API.
`scale` uses the fingerprints of `photos`. docs/duplicates.md explains the figures.
"""

import argparse
import asyncio
import io
import os
import random
import shutil
import time
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path

import imagehash
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.documents import LAYOUTS, wordings
from pibe_mcp.pictures.fingerprint import PRINT, SIZE
from pibe_mcp.pictures.near_duplicates import candidates, components
from pibe_mcp.service.api import Pibe

Pairs = set[tuple[Path, Path]]

FILTERS = [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR, Image.Resampling.BOX]
FORMATS = ["JPEG"] * 5 + ["WEBP", "WEBP", "PNG", "GIF", "AVIF"]
# Each takes a photo as it is stored. Then come its quality, and whether it keeps the EXIF.
COPIES = {
    "half size.jpg": (lambda image: image.reduce(2), 85, True),
    "for a chat.jpg": (lambda image: ImageOps.contain(ImageOps.exif_transpose(image), (1600, 1600)), 70, False),
    "recompressed.jpg": (lambda image: image, 60, True),
    "saved larger.jpg": (lambda image: image, 100, True),
    "enlarged.jpg": (lambda image: ImageOps.scale(image, 1.2), 92, True),
    "for the web.webp": (lambda image: image.reduce(3), 80, False),
    "turned.jpg": (lambda image: image.transpose(Image.Transpose.ROTATE_90), 95, True),
}
EDITS = {
    "brighter.jpg": (lambda image: image.point(lambda level: min(255, round(level * 1.05))), 95, True),
    "grey.jpg": (lambda image: ImageEnhance.Color(image).enhance(0), 95, True),
    "cropped.jpg": (lambda image: ImageOps.crop(image, min(image.size) // 10), 95, True),
}


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def opened(path: Path) -> Image.Image:
    return ImageOps.exif_transpose(Image.open(path)).convert("RGB")


async def found_in(library: Path) -> tuple[list[dict], set[Path]]:
    """All the groups, and the files that are listed as removable once all are settled."""
    collection = library.with_name(f"{library.name}-collection")
    async with Pibe.open(collection) as pibe:
        await pibe.scan(library, descriptor="color")
    (collection / "cache" / "comparisons.sqlite").unlink(missing_ok=True)
    for label in ("The first call", "A call after a restart"):
        began = cpu_seconds()
        async with Pibe.open(collection) as pibe:
            pages = (await pibe.call("duplicates")).facts["pages"]
        print(f"{label}: {cpu_seconds() - began:.1f} s of CPU, workers included")
    async with Pibe.open(collection) as pibe:
        replies = [await pibe.call("duplicates", page=page + 1) for page in range(pages)]
        settled, stream = await pibe.change({"do": "settle", "images": ["c0"]}), io.StringIO()
        await pibe.write(stream, format="removable")
        await pibe.call("undo", event=settled.facts["event"])
    groups = [group for reply in replies for group in reply.facts["groups"]]
    return groups, set(map(Path, stream.getvalue().split("\0")[:-1]))


def pairs_of(groups: list[dict], *kinds: str) -> Pairs:
    lists = (sorted(map(Path, group["paths"])) for group in groups if group["kind"] in kinds)
    return {pair for paths in lists for pair in combinations(paths, 2)}


def made_anew(library: Path) -> bool:
    if library.exists():
        return False
    library.mkdir(parents=True)
    return True


def write_variants(library: Path, folders: list[Path], seed: int) -> None:
    """Two in three are resized, to 0.3-1.5 times. All are saved again, lossy formats at quality 30-95."""
    chance = random.Random(seed)
    for number, path in enumerate(sorted(path for folder in folders for path in folder.rglob("*.jpg"))):
        shutil.copyfile(path, library / f"{number:05}-original.jpg")
        for variant in range(2 * (chance.random() < 1 / 3)):
            image = opened(path)
            if chance.random() < 2 / 3:
                scale = chance.uniform(0.3, 1) if chance.random() < 0.85 else chance.uniform(1, 1.5)
                image = image.resize([max(1, round(side * scale)) for side in image.size], chance.choice(FILTERS))
            file = library / f"{number:05}-variant{variant}.{chance.choice(FORMATS).lower()}"
            image.save(file, quality=chance.randint(30, 95), speed=10, max_threads=1)


def original_of(path: Path) -> Path:
    return path.with_name(f"{path.name[:5]}-original.jpg")


@cache
def same_pixels(a: Path, b: Path) -> bool:
    """Whether two originals, at 128 × 128 in RGB, differ by at most 8 of 255 on average."""
    first, second = (np.asarray(opened(path).resize((128, 128)), float) for path in (a, b))
    return bool(np.abs(first - second).mean() <= 8)


def report(name: str, found: Pairs, true: Pairs) -> None:
    right = len(found & true)
    wrong = sum(not same_pixels(original_of(a), original_of(b)) for a, b in found - true)
    figures = (right / len(true), right / max(right + wrong, 1), right / max(len(found), 1))
    print(f"| {name} | {' | '.join(f'{each:.4f}' for each in figures)} | {len(found) - right} | {wrong} |")


def phash_pairs(files: list[Path], hashes: np.ndarray, bits: int) -> Pairs:
    """Compares all pairs, and joins them into groups."""
    close = [(a, b) for a, each in enumerate(hashes) for b in np.flatnonzero(np.bitwise_count(hashes ^ each) <= bits)]
    groups = components(len(files), np.array(close).T)
    return {(files[a], files[b]) for rows in groups for a, b in combinations(rows, 2)}


def draw_pairs(pairs: list[tuple[Path, Path]], target: Path) -> None:
    sheet = Image.new("RGB", (4 * 380, max(1, -(-len(pairs) // 4)) * 150), "grey")
    for index, pair in enumerate(pairs):
        for side, path in enumerate(pair):
            sheet.paste(ImageOps.contain(opened(path), (180, 144)), (index % 4 * 380 + side * 182, index // 4 * 150))
    sheet.save(target)


async def photos(arguments: argparse.Namespace) -> None:
    if made_anew(library := arguments.work / "photos"):
        write_variants(library, arguments.folders, arguments.seed)
    files, (groups, removable) = sorted(library.iterdir()), await found_in(library)
    by_original: dict[Path, list[Path]] = {}
    for file in files:
        by_original.setdefault(original_of(file), []).append(file)
    true = {pair for family in by_original.values() for pair in combinations(family, 2)}
    # A resized group names one file of each image, and stands for its exact copies too.
    copies = {group["paths"][0]: group["paths"] for group in groups if group["kind"] == "exact"}
    for group in groups:
        if group["kind"] == "resized":
            group["paths"] = [copy for path in group["paths"] for copy in copies.get(path, [path])]
    found = pairs_of(groups, "exact", "resized")
    print(f"\n{len(by_original):,} originals, {len(files) - len(by_original):,} variants, {len(true):,} true pairs\n")
    print("| method | recall | precision | strict precision | other pairs | not the same pixels |\n" + "|---" * 6 + "|")
    report("PIBE", found, true)
    hashes = np.array([int(str(imagehash.phash(opened(file))), 16) for file in files], np.uint64)
    for bits in (0, 2, 4):
        report(f"pHash, at most {bits} bits apart", phash_pairs(files, hashes, bits), true)
    resized = [group["paths"] for group in groups if group["kind"] == "resized"]
    best = {Path(path): Path(paths[0]) for paths in resized for path in paths[1:]}
    lost = [file.name for file in removable & best.keys() if original_of(best[file]) == file]
    print(f"\nVariants that are removable: {len(removable - by_original.keys()):,}")
    print(f"Originals that would go for a variant of theirs: {len(lost)} {sorted(lost)}")
    if arguments.sheet:
        draw_pairs(sorted({(original_of(a), original_of(b)) for a, b in found - true}), arguments.sheet)


async def camera(arguments: argparse.Namespace) -> None:
    if made_anew(library := arguments.work / "camera"):
        for path in sorted(path for folder in arguments.folders for path in folder.glob("*.jpg")):
            (folder := library / path.stem).mkdir()
            image = Image.open(path)
            for name, (change, quality, keeps_exif) in (COPIES | EDITS).items():
                change(image).save(folder / name, quality=quality, exif=image.info["exif"] if keeps_exif else b"")
            # It has the longest name and is the newest, so that neither can speak for it.
            shutil.copyfile(path, folder / "the file as the camera wrote it.jpg")
    groups, removable = await found_in(library)
    roles: dict[str, Counter[str]] = {file.name: Counter() for file in sorted(library.glob("*/*"))}
    for group in groups:
        for path, role in zip(group["paths"], group["roles"], strict=True):
            roles[Path(path).name][f"{role} of versions" if (group["kind"], role) == ("version", "best") else role] += 1
    print("\n| file | roles | removable |\n|---|---|---|")
    for name, counts in roles.items():
        print(f"| {name} | {dict(counts)} | {sum(file.name == name for file in removable)} |")


async def documents(arguments: argparse.Namespace) -> None:
    """Each is a PNG or a JPEG, which names a camera and a time 1 s after the last. One in five has a true copy."""
    if made_anew(library := arguments.work / "documents"):
        chance = random.Random(arguments.seed)
        for layout in LAYOUTS:
            for number, words in enumerate(wordings(200 // len(LAYOUTS))):
                image, exif = layout(words), Image.Exif()
                if layout.__name__ in ("statement", "receipt"):
                    exif[272], exif.get_ifd(0x8769)[36867] = layout.__name__, f"2024:01:01 10:00:{number:02}"
                name = f"{layout.__name__} {number}"
                file = library / f"{name}.{chance.choice(['png', 'jpg'])}"
                image.save(file, quality=chance.randint(70, 95), exif=exif)
                if number % 5 == 0:
                    copy = ImageOps.scale(opened(file), chance.choice([1, 0.75, 0.5]))
                    copy.save(library / f"{name}.copy.{chance.choice(['webp', 'jpg'])}", quality=chance.randint(60, 90))
    groups, removable = await found_in(library)
    pairs = pairs_of(groups, "exact", "resized", "version", "burst")
    wrong = [(a.name, b.name) for a, b in pairs if a.name.split(".")[0] != b.name.split(".")[0]]
    copies = len(list(library.glob("*.copy.*")))
    print(f"Pairs that say different things and are grouped: {len(wrong)} {wrong}")
    print(f"True copies found: {len(pairs_of(groups, 'resized') - set(wrong))} of {copies}")
    print(f"Originals listed as removable: {sum('.copy.' not in file.name for file in removable)}")


async def scale(arguments: argparse.Namespace) -> None:
    """Each synthetic print is a blend of three real ones; one in twenty are then made identical."""
    async with Pibe.open(arguments.work / "photos-collection") as pibe:
        rows = pibe.collection.visible.prints(range(1, 10**5))
    prints, chance = np.frombuffer(b"".join(row[1] for row in rows), PRINT), np.random.default_rng(0)
    for count in (10_000, 100_000):
        a, b, c = (chance.choice(prints, count) for _ in range(3))
        many = a.copy()
        many["grid"] = a["grid"] // 3 + b["grid"] // 3 + c["grid"] // 3
        many["detail"] ^= b["detail"] ^ c["detail"]
        many[: count // 20] = many[0]
        for name, seconds in (("no dates", np.full(count, np.nan)), ("one every 2 s", np.arange(count) * 2.0)):
            start = time.process_time()
            candidates(many.view(np.uint8).reshape(count, SIZE), np.ones(count), seconds, np.ones(count, int))
            print(f"Candidates among {count:,} synthetic prints, {name}: {time.process_time() - start:.2f} s of CPU")


def main() -> None:
    parts = {part.__name__: part for part in (photos, camera, documents, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sheet", type=Path, help="draw the originals of PIBE's other pairs into this file")
    arguments = parser.parse_args()
    asyncio.run(parts[arguments.part](arguments))


if __name__ == "__main__":
    main()
