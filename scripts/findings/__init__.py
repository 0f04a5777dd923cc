"""The tables and the figure that the docs take from the reference runs."""
