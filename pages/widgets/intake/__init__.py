"""The widgets that take data in: choose a file, read it, and check its columns."""
