import shutil

import pytest

from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import state


class Library:
    """A folder that a test fills and scans. Pictures with one seed are copies, and results name them by it."""

    def __init__(self, folder, pibe):
        self.folder, self.pibe, self._paths = folder, pibe, {}

    def put(self, files):
        """A number stands for a picture, and text for itself."""
        for name, content in files.items():
            (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                path.write_text(content, encoding="utf-8")
            elif content in self._paths:
                shutil.copy(self._paths[content], path)
            else:
                self._paths[content] = samples.save(path, samples.picture(content))

    async def scan(self, files, below="", **choices):
        self.put(files)
        return await self.pibe.scan(self.folder / below, descriptor="color", **choices)

    async def commit(self, preview):
        await self.pibe.call("commit", preview=preview.facts["preview"])
        return await self.filed()

    async def filed(self):
        """Each album's own pictures by its path, and each tag's."""
        now, albums, tags = await state(self.pibe), {}, {}
        seeds = {str(path): seed for seed, path in self._paths.items()}
        for ref, image in now.images.items():
            (seed,) = {seeds[path] for path in image["paths"] if path in seeds}
            if album := "/".join(filter(None, (now.clusters[c]["name"] for c in now.path(now.leaf[ref])))):
                albums.setdefault(album, set()).add(seed)
            for tag in image["tags"]:
                tags.setdefault(tag, set()).add(seed)
        return albums, tags

    async def ref(self, seed):
        return (await state(self.pibe)).at(self._paths[seed])


@pytest.fixture
async def library(tmp_path):
    async with Pibe.open(tmp_path / "collection") as pibe:
        yield Library(tmp_path / "library", pibe)
