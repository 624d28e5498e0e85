"""Importing the large parts of the program quickly."""

import gc
import sys
from importlib import import_module


def load(module: str) -> None:
    """What an import makes lasts as long as the process, so the garbage collector need never go over it."""
    if module in sys.modules:
        return
    gc.disable()
    try:
        import_module(module)
        gc.freeze()
    finally:
        gc.enable()
