"""Where images belong: `sort`, and the sheets of misfiled and unsure images."""
