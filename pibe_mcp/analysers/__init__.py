"""Analysers find things out about pictures. Each is one module here, which registers itself.

The scan does the rest for all of them: it decodes each picture once, in workers or on Dask, stores the results, keeps
each image's state, tries failures again, runs a new version in the background, and erases what is excluded.
"""
