"""Labels, copies and folds: one policy for each."""
