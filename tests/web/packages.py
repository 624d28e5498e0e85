"""The npm packages of package.json, installed once for a run of the tests."""

import atexit
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest


def npm(*arguments, folder):
    if not (program := shutil.which("npm")):
        pytest.skip("npm is not on the PATH")
    subprocess.run([program, *arguments], cwd=folder, check=True)


@cache
def installed():
    """The folder that holds their node_modules."""
    folder = Path(tempfile.mkdtemp(prefix="pibe-packages-"))
    atexit.register(shutil.rmtree, folder)
    shutil.copy(Path(__file__).with_name("package.json"), folder)
    options = ["--no-package-lock", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"]
    npm("install", *options, folder=folder)
    return folder
