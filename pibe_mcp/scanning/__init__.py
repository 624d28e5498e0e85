"""Scanning: from folders to the catalog, and from the catalog into the tree."""
