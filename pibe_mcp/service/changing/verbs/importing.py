"""The verb that takes in the albums and favourites of Takeout and iCloud exports."""

import asyncio

from pibe_mcp.errors import PibeError
from pibe_mcp.service.changing.importing import bring_in
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.source_albums import Library
from pibe_mcp.service.changing.verbs import Verb


class ImportAlbumsVerb(Verb, do="import_albums"):
    chosen: Chosen
    take: bool = False

    async def resolve(self, resolver: Resolver) -> None:
        images = await resolver.images(self.chosen._replace(images=self.chosen.images or ["c0"]), "the import")
        incoming = await asyncio.to_thread(lambda: Library(resolver.call.collection.visible).of_exports(images))
        if not (incoming.albums or incoming.tags):
            raise PibeError(
                "No Takeout or iCloud export has any of these images in an album, or as a favourite.",
                "For plain folders, use split with by=folder, or `pibe import folders`.",
                "not_found",
            )
        remedy = f"Add {'--take' if resolver.call.caller.via == 'cli' else 'take=true'} to take them."
        await bring_in(resolver.planner, incoming, None if self.take else remedy)
