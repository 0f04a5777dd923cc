"""The pieces that methods are built from."""
