"""Stated limits on input. docs/limits.md lists them for users."""

ACTIONS = 200
REFS = 10_000
NAME = 120
REASON = 2_000
TEXT = 2_000
DEPTH = 64
ALBUMS = 200
ABOUT = 300
PARTS = 100
TILES = 100
PAGE_TILES = 400
LOOK = 9
