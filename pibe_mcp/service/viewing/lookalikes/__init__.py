"""Finding the groups that `duplicates` shows, `settle` and `dismiss` rule on, and the `removable` export lists."""
