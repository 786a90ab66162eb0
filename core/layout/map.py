"""The record of a drawn map."""

from dataclasses import dataclass

from ..records import Floats, Ints


@dataclass(frozen=True)
class Map:
    coordinates: Floats  # (rows, 2)
    landmarks: Ints  # the rows that UMAP laid out; the others were placed among them
