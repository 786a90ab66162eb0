"""Runs refinements: in the caller's process, in the app's worker, or on Dask."""
