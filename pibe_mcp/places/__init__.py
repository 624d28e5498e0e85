"""From coordinates to a town, a region and a country, offline. CREDITS.txt says where the data comes from."""
