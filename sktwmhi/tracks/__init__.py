"""Named joints through time, and the files that hold them."""
