"""Pickled estimators name `Refresh` by this path."""

from .published.self_training import Refresh

__all__ = ["Refresh"]
