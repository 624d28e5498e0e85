"""An open collection: its folder, and its log, catalog and caches wired together and checked against each other."""
