import asyncio
import io
import threading
import zipfile
from pathlib import Path

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange import copies
from pibe_mcp.web.downloads import Downloads
from tests.web.asking import ask

ELEVEN = {"file": "0001"}

pytestmark = pytest.mark.anyio


async def exported(pibe, **arguments):
    job = (await ask(pibe, "export_start", **arguments))["job"]
    await pibe.collection.jobs.recent[-1].task
    return job, Path((await ask(pibe, "export_state", job=job))["report"]["result"]["path"])


async def begun(downloads, job):
    return (await downloads.response((await downloads.address(job)).rpartition("/")[2])).body_iterator


async def refusal(work):
    with pytest.raises(PibeError) as caught:
        await work
    return caught.value.code


async def test_a_cancelled_export_leaves_nothing(pibe, monkeypatch):
    halfway, go_on, write = threading.Event(), threading.Event(), copies.write

    def pausing(*arguments, progress, **options):
        def report(done, total):
            progress(done, total)
            if done == 5:
                halfway.set()
                go_on.wait(30)

        return write(*arguments, progress=report, **options)

    monkeypatch.setattr(copies, "write", pausing)
    job = (await ask(pibe, "export_start", format="copies"))["job"]
    await asyncio.to_thread(halfway.wait, 30)
    report = (await ask(pibe, "export_state", job=job))["report"]
    assert (report["state"], report["done"], report["total"]) == ("running", 5, 180)
    assert await refusal(ask(pibe, "export_cancel", key="another view", job=job)) == "not_found"
    cancelling = asyncio.create_task(ask(pibe, "export_cancel", job=job))
    while not (pibe.collection.jobs.recent[-1].stop or cancelling.done()):
        await asyncio.sleep(0.01)
    go_on.set()
    assert (await cancelling)["report"]["error"]["code"] == "stopped"
    assert not list((pibe.collection.folder / "exports").iterdir())


async def test_a_download_has_only_what_the_pages_own_export_wrote(pibe):
    downloads = Downloads(pibe.collection, "page")
    job, folder = await exported(pibe, format="copies", where=ELEVEN)
    assert await refusal(Downloads(pibe.collection, "another view").address(job)) == "not_found"
    (folder / "added.txt").write_text("Not of the export")
    archive = zipfile.ZipFile(io.BytesIO(b"".join([chunk async for chunk in await begun(downloads, job)])))
    assert {Path(name).suffix for name in archive.namelist()} == {".jpg", ".xmp", ""}
    next(folder.rglob("*.jpg")).write_text("Another file now")
    assert await refusal(downloads.address(job)) == "stale"
    job, _ = await exported(pibe, format="links", where=ELEVEN)
    assert await refusal(downloads.address(job)) == "not_found"


async def test_an_exclusion_ends_a_download_and_refuses_the_next(own, photos):
    downloads = Downloads(own.collection, "page")
    job, _ = await exported(own, format="copies")
    chunks, ticket = await begun(downloads, job), (await downloads.address(job)).rpartition("/")[2]
    await anext(chunks)
    (photos / ".pibeignore").write_text("red/\n")
    assert await refusal(downloads.response(ticket)) == "private"
    assert await refusal(anext(chunks)) == "stopped"
    await own.scan()
    assert await refusal(downloads.address(job)) == "private"
