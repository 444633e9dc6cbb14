"""A class's map: its file, its pages, and what a teacher adds to it."""

MAP_FILE, PAGE_FILE, CORRECTIONS_FILE = "map.sktwmhi", "map.html", "corrections.json"
