"""Whether, when and where the motion gives the class away."""
