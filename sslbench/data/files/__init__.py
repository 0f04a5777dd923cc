"""A user's own file: its cells, what its columns mean, and the labelled copy."""
