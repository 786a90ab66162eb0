"""Runs work on a Dask cluster. Only `connection` and `task` import Dask, which is optional."""
