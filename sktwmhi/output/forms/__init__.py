"""A class's map: its file, its pages, and what a teacher adds to it."""
