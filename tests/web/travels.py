"""A small library with trips, people and videos, for the timeline and the filters."""

from pibe_mcp.service.api import Pibe
from tests import samples
from tests.pictures.clips import clip, scenes
from tests.places.test_browsing_by import PHOTOS, write

OLD_PHOTOS = 200
IMAGES = len(PHOTOS) + OLD_PHOTOS + 2


async def scanned(folder):
    photos = folder / "photos"
    for seed, (name, *facts) in enumerate(PHOTOS):
        write(photos / name / f"{seed}.jpg", seed, *facts)
    for number in range(OLD_PHOTOS):
        taken = f"{2010 + number // 50}-06-{1 + number % 28:02}T12:00:00"
        samples.save(photos / "old" / f"old_{number}.jpg", samples.picture(100 + number, size=(48, 36)), taken=taken)
    # Every browser plays the first, and none the second.
    clip(photos / "films" / "plays.webm", scenes(*samples.FAMILIES[:3]), "libvpx-vp9")
    clip(photos / "films" / "aged.avi", scenes(*samples.FAMILIES[3:5]), "mjpeg")
    async with Pibe.open(folder / "collection") as pibe:
        await pibe.scan(photos, descriptor="color")
