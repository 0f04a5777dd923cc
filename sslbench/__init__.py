"""A benchmark of semi-supervised learning on tables with few labels."""
