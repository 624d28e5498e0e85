"""Images in groups by when and where they were taken, and by who is in them."""
