"""The two-dimensional map, kept steady between versions."""
