"""The catalog: images, their files, what analysers found, and the vectors. It holds everything that names a path.

Scans write through `Catalog`. Use cases read through `Visible`, which leaves out whatever is private.
"""
