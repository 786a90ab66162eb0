"""Linkwise: interactive deep clustering.

Installed, this folder is the package `linkwise`. Its names load on first use, so that the
command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.assistant.chat import ChatModel
    from .core.errors import LinkwiseError
    from .core.estimators import (
        DEC,
        IDEC,
        SCDEC,
        SDEC,
        Autoencoder,
        ConstrainedKMeans,
        GuidedClustering,
    )
    from .core.jobs.dask.choice import on_dask
    from .core.project.project import Project
    from .core.project.saved_model import load_model

__version__ = "0.2.0"

__all__ = [
    "DEC",
    "IDEC",
    "SCDEC",
    "SDEC",
    "Autoencoder",
    "ChatModel",
    "ConstrainedKMeans",
    "GuidedClustering",
    "LinkwiseError",
    "Project",
    "load_model",
    "on_dask",
]

_MODULE_OF = dict.fromkeys(__all__, ".core.estimators") | {
    "ChatModel": ".core.assistant.chat",
    "LinkwiseError": ".core.errors",
    "Project": ".core.project.project",
    "load_model": ".core.project.saved_model",
    "on_dask": ".core.jobs.dask.choice",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
