"""The methods as scikit-learn estimators. They need neither Streamlit nor Plotly.

Users pickle them, so their modules and attributes keep their names.
"""

from ..model.published.self_training import Refresh
from .autoencoder import Autoencoder
from .constrained_kmeans import ConstrainedKMeans
from .guided import GuidedClustering
from .published import DEC, IDEC, SCDEC, SDEC

__all__ = [
    "DEC",
    "IDEC",
    "SCDEC",
    "SDEC",
    "Autoencoder",
    "ConstrainedKMeans",
    "GuidedClustering",
    "Refresh",
]
