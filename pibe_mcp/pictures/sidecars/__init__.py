"""The files that speak of a picture or travel with it: XMP, JSON, iCloud's tables, AAE and a Live Photo's video.

`matching` works out from names which belong to which, in the scan's own process. `reading` opens one picture's, in a
worker.
"""
