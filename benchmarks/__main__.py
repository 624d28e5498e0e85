"""Runs the benchmarks and prints Markdown tables. docs/benchmarks.md has the method and the latest figures."""

import argparse
import asyncio
from importlib import import_module
from pathlib import Path

from benchmarks.common import Setting

SECTIONS = {
    "first_scan": "scanning",
    "first_look_camera": "first_look",
    "first_look_small": "first_look",
    "first_look_large": "first_look",
    "first_look_dask": "first_look",
    "while_scanning": "scanning",
    "rescan": "scanning",
    "rebuilds": "scanning",
    "sheets": "interactive",
    "small": "interactive",
    "scale": "interactive",
    "search_at_scale": "interactive",
    "search_in_a_scan": "interactive",
    "everything": "everything",
    "tree": "quality",
    "gathering": "quality",
    "large_subjects": "quality",
    "searching": "searching",
    "sorting": "sorting",
    "filing": "sorting",
    "misfiled": "sorting",
    "sorting_at_scale": "sorting",
    "collecting_at_scale": "sorting",
    "many_copies": "costs",
    "many_events": "costs",
    "many_albums": "costs",
    "many_folders": "costs",
    "durability": "durability",
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with caltech/, grocery/, stock/ and camera/")
    parser.add_argument(
        "work", type=Path, help="a folder for about 25 GB of inputs and collections, reused between runs"
    )
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--torch-python", help="an interpreter with torch and transformers, for that baseline")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    setting = Setting(args.data.resolve(), args.work.resolve(), args.torch_python)
    for section in args.only:
        asyncio.run(getattr(import_module(f"benchmarks.{SECTIONS[section]}"), section)(setting))


if __name__ == "__main__":
    main()
