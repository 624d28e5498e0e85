"""Results in words, for the assistant and the command line, and as JSON, for programs and the page.

A result in `results/NAME.py` is worded in `presenter/NAME.py`, by the function that has the name of its `kind`.
"""
