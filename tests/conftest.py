import asyncio
import os
import shutil

import pytest
from platformdirs import user_cache_dir
from threadpoolctl import threadpool_limits

from pibe_mcp.service.api import Pibe
from tests import samples
from tests.stress.inline import scan_inline
from tests.work import Meter


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
def _scans_are_not_paced_by_the_clock():
    """On a slow machine a scan would publish early, and events would get other numbers."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("FIRST_SECONDS", "LATER_SECONDS"):
            patch.setattr(f"pibe_mcp.scanning.scan.{name}", 10**6)
        yield


@pytest.fixture(scope="session", autouse=True)
def _one_blas_thread():
    """As the command line has it, here and in child processes. More would wait for cores on which other tests run."""
    with threadpool_limits(1, "blas"), pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        yield


def _move_home(patch, home):
    """In the environment, so that it holds for child processes too."""
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, str(home))
    patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "AppData" / "Local"))
    for name in ("PIBE_COLLECTION", "XDG_DATA_HOME", "HOST_XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_PICTURES_DIR"):
        patch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def _own_home_for_shared_fixtures(tmp_path_factory):
    """No test sees the collections or exclusions of whoever runs it. Their model is used where it is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIBE_MODEL_CACHE", os.environ.get("PIBE_MODEL_CACHE") or user_cache_dir("pibe", appauthor=False))
        _move_home(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """Nor does one test see another's. A test's own `monkeypatch.undo()` leaves this in place."""
    with pytest.MonkeyPatch.context() as patch:
        _move_home(patch, folder := tmp_path_factory.mktemp("home"))
        yield folder


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A colour collection of 180 pictures, 30 in each family. Tests leave its photos alone."""
    folder = tmp_path_factory.mktemp("template")
    samples.library(folder / "photos", 180)

    async def scan():
        async with Pibe.open(folder / "collection") as pibe:
            await pibe.scan(folder / "photos", descriptor="color")

    asyncio.run(scan())
    return folder


@pytest.fixture
def collection(template, tmp_path):
    return shutil.copytree(template / "collection", tmp_path / "collection")


@pytest.fixture
async def pibe(collection):
    async with Pibe.open(collection) as opened:
        yield opened


@pytest.fixture
def photos(tmp_path):
    """36 pictures that a test may change."""
    samples.library(tmp_path / "photos", 36)
    return tmp_path / "photos"


@pytest.fixture
async def own(photos, tmp_path):
    """A collection over `photos`. Later scans start workers as usual."""
    async with Pibe.open(tmp_path / "own") as opened:
        await scan_inline(opened, [photos], descriptor="color")
        yield opened


@pytest.fixture
def meter():
    """Name it before any fixture that opens a collection."""
    with Meter().installed() as installed:
        yield installed
