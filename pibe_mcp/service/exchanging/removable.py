"""The files that are safe to remove: the extras of settled groups, each checked against its keeper at this moment."""

import os
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from pibe_mcp.catalog.comparisons import Comparisons
from pibe_mcp.collection.collection import Collection
from pibe_mcp.exchange.manifest import ItemProgress, Written
from pibe_mcp.exchange.sources import Sources, Unusable
from pibe_mcp.exchange.table_out import write_csv
from pibe_mcp.pictures.hashes import is_sampled
from pibe_mcp.service.viewing.lookalikes import exact
from pibe_mcp.service.viewing.lookalikes.beside import Beside
from pibe_mcp.service.viewing.lookalikes.exact import Copy
from pibe_mcp.service.viewing.lookalikes.families import photos_of, why_kept
from pibe_mcp.service.viewing.lookalikes.finding import open_comparisons
from pibe_mcp.service.viewing.lookalikes.groups import Group, content_mark
from pibe_mcp.tree.rulings import Ruling, ruling_on, settled
from pibe_mcp.tree.tree import Tree

COLUMNS = ("path", "id", "bytes", "kind", "keeper", "keeper_id")
# An excluded keeper is not told apart from one that is gone.
NO_KEEPER = "the one to keep is not there as it was"
HAS_MORE = "a sidecar or companion beside it holds something that its keeper's do not"
DIFFERS = "it is no longer the same as the one to keep"
NEW = "it has a copy that is not settled"


class Removable(NamedTuple):
    """In the order of COLUMNS."""

    path: str
    image: str
    size: int
    kind: str
    keeper: str
    keeper_image: str


def write(
    collection: Collection,
    tree: Tree,
    cluster: int,
    sources: Sources,
    stream: TextIO,
    progress: ItemProgress,
    *,
    as_csv: bool,
) -> tuple[Written, int]:
    """Returns the bytes that the files take, too. Nothing is written until every file has been checked."""
    with open_comparisons(collection) as comparisons:
        listing = _Listing(collection, tree, cluster, sources, comparisons)
        listing.check(progress)
    files = sorted(listing.files.values())
    if as_csv:
        write_csv(files, COLUMNS, stream)
    else:
        # NUL is the one character that no path can hold.
        stream.write("".join(f"{file.path}\0" for file in files))
    return Written(len(files), list(dict.fromkeys(listing.left_out))), sum(file.size for file in files)


class _Listing:
    """No file that it relies on as a keeper is ever among its `files`."""

    def __init__(self, collection: Collection, tree: Tree, cluster: int, sources: Sources, comparisons: Comparisons):
        self.tree, self.sources, self.comparisons, self._roots = tree, sources, comparisons, collection.settings.roots
        self._lesser = {image: ruling for image, ruling in settled(tree, "resized").items() if ruling.keeper != image}
        ruled_on = sorted({*self._lesser, *settled(tree, "exact"), *settled(tree, "raw")})
        self._images = [image for image in ruled_on if tree.holds(image, cluster)]
        keepers = {ruling.keeper for ruling in self._lesser.values() if tree.holds(ruling.keeper)}
        visible, known = collection.visible, sorted({*self._images, *keepers})
        self._beside = Beside(visible, known)
        self._copies, self._photos = exact.copies_of(visible, known, self._beside), photos_of(visible, known)
        self._faults: dict[str, str] = {}
        self.files: dict[str, Removable] = {}
        self.left_out: list[tuple[str, str]] = []

    def check(self, progress: ItemProgress) -> None:
        for done, image in enumerate(self._images):
            progress(done, len(self._images))
            if image in self._lesser and image in self._photos:
                self._take_lesser(image, self._lesser[image])
            for group, ruling in self._exact_groups(image):
                if ruling and ruling.decision == "settled" and len(group.members) > 1:
                    self._take_copies(group, ruling)

    def _exact_groups(self, image: int) -> Iterator[tuple[Group, Ruling | None]]:
        for group in exact.groups_of(image, self._copies.get(image, []), self._roots, self._beside):
            yield group, ruling_on(self.tree, group.topic, image)

    def _copy_at(self, image: int, path: str) -> Copy:
        return next(copy for copy in self._copies[image] if copy.file.path == path)

    def _take_lesser(self, image: int, ruling: Ruling) -> None:
        keeper, copies = self._photos.get(ruling.keeper), self._copies[image]
        if ruling.keeper in self._lesser:
            reason = "the one to keep was itself settled as an extra later"
        elif keeper is None or content_mark(keeper.source.content) != ruling.mark:
            reason = NO_KEEPER
        elif any(copy.raw for copy in copies):
            reason = exact.HAS_A_RAW
        elif any(
            len(group.members) > 1 and group.decision(self.tree) != "settled" for group, _ in self._exact_groups(image)
        ):
            reason = NEW
        elif not (stays := self._staying(ruling.keeper)) or self._fault_of(stays):
            reason = NO_KEEPER
        elif not (reason := why_kept(self.comparisons, keeper, self._photos[image], named=ruling.named)):
            for copy in copies:
                self._take(image, copy, "resized", ruling.keeper, stays)
        if reason:
            self.left_out.append((f"i{image}", reason))

    def _staying(self, image: int) -> Copy | None:
        """The file of an image that its own exact copies give way to."""
        group, ruling = next(self._exact_groups(image))
        member = group.keeper_by(ruling) if ruling and len(group.members) > 1 else group.members[0]
        return self._copy_at(image, member.path) if member else None

    def _take_copies(self, group: Group, ruling: Ruling) -> None:
        (image,), keeper = group.images, group.keeper_by(ruling)
        if keeper and keeper.path in self.files:
            # The whole image gives way to another, and each of its files has been held against that one.
            return
        if keeper is None or self._fault_of(stays := self._copy_at(image, keeper.path)):
            self.left_out.append((f"i{image}", NO_KEEPER))
            return
        seen = group.seen_by(ruling)
        if seen != group.members:
            self.left_out.append((f"i{image}", NEW))
        for member in seen:
            if member != keeper and member.path not in self.files:
                self._take(image, self._copy_at(image, member.path), "exact", image, stays)

    def _take(self, image: int, copy: Copy, kind: str, keeper: int, stays: Copy) -> None:
        path = copy.file.path
        try:
            if copy.identity == stays.identity or os.path.samefile(path, stays.file.path):
                return
            reason = exact.why_kept(copy, stays) or self._fault_of(copy)
            # A large video's hash is of a sample, so only the two files can show that they are equal.
            if not reason and is_sampled(copy.file.hash) and not self.sources.are_equal(path, stays.file.path):
                reason = DIFFERS
            if not reason and self._beside.has_more(path, stays.file.path):
                reason = HAS_MORE
        except FileNotFoundError:
            # It was removed already.
            return
        except Unusable as error:
            reason = error.args[0]
        except OSError as error:
            reason = f"it or its folder could not be read: {error.strerror}"
        if reason:
            self.left_out.append((f"i{image}", reason))
        else:
            self.files[path] = Removable(path, f"i{image}", copy.file.size, kind, stays.file.path, f"i{keeper}")

    def _fault_of(self, copy: Copy) -> str:
        """The content is read: a file can change, or rot, and keep its size and its time."""
        path = copy.file.path
        if path not in self._faults:
            try:
                self.sources.check(copy.file)
            except Unusable as error:
                self._faults[path] = error.args[0]
        return self._faults.setdefault(path, "")
