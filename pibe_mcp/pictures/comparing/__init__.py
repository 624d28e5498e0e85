"""Comparing two files that may be one picture. `verdict.py` draws the conclusion, and runs in worker processes."""
