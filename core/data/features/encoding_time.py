"""How long the offered encoders would take on this machine's CPU, without loading them.

Their work is nearly all matrix products. So this counts those, and times one of the same shape.
"""

from collections.abc import Sequence
from functools import partial
from timeit import repeat

import numpy as np

from ...processor import has_bfloat16
from ..source import Source
from ..subsets import sample_of
from ..survey import Survey
from .languages import default_text_encoder
from .photographs import default_image_encoder
from .pretrained import IMAGE_ENCODER, MULTILINGUAL_ENCODER, TEXT_ENCODER

_WIDTH = 384  # of each of these transformers
_LAYERS = {IMAGE_ENCODER: 12, TEXT_ENCODER: 6, MULTILINGUAL_ENCODER: 12}
_MOST_TOKENS = {TEXT_ENCODER: 256, MULTILINGUAL_ENCODER: 128}  # in one part of a text
_MOST_PARTS = 32
_IMAGE_TOKENS = 257
_BYTES_A_TOKEN = 3.8
_SAMPLED_ROWS = 1000
_EFFICIENCY = 0.7  # a whole network's pace, against that of a bare product
_GAIN_OF_BFLOAT16 = 3.0


def encoder_and_seconds(
    source: Source, found: Survey, role: str, chosen: str | None
) -> tuple[str, float | None]:
    """For a preview: what the texts or the images would be encoded with, and in how long."""
    names = [name for name, own in found.learned.items() if own == role]
    default = default_text_encoder if role == "text" else default_image_encoder
    encoder = chosen or default(source, names)
    return encoder, encoding_seconds(source, names, encoder)


def encoding_seconds(source: Source, names: Sequence[str], encoder: str) -> float | None:
    """For those columns. None for an encoder whose size is not known here."""
    if encoder not in _LAYERS:
        return None
    if encoder == IMAGE_ENCODER:
        tokens, span = np.full(len(names), _IMAGE_TOKENS * len(source)), np.array(_IMAGE_TOKENS)
    else:
        sample, most = sample_of(source, _SAMPLED_ROWS), _MOST_TOKENS[encoder]
        sizes = [
            len(text.encode()) for name in names for text in sample.column(name).filled_texts()
        ]
        each = np.minimum(2 + np.array(sizes) / _BYTES_A_TOKEN, most * _MOST_PARTS)
        tokens, span = each * len(source) / len(sample), np.minimum(each, most)
    # A token's operations in one layer: the projections and the perceptron, and then attention.
    operations = _LAYERS[encoder] * (tokens * (24 * _WIDTH**2 + 4 * _WIDTH * span)).sum()
    pace = _EFFICIENCY * _operations_a_second() * (_GAIN_OF_BFLOAT16 if has_bfloat16() else 1)
    return float(operations / pace)


def _operations_a_second() -> float:
    """At its best: just now the browser may be busy drawing the preview, on the same cores."""
    rows, weights = np.ones((512, _WIDTH), np.float32), np.ones((_WIDTH, 4 * _WIDTH), np.float32)
    product = rows @ weights
    seconds = repeat(partial(np.matmul, rows, weights, out=product), number=1, repeat=30)
    return float(2 * product.size * _WIDTH / min(seconds))
