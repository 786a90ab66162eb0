"""Made-up reports: what happened, and to what."""

import numpy as np
import pandas as pd

PARTS = ["knee", "finger", "shoulder", "ankle"]


def reports(count, seed):
    """Each has many words of one of six accidents, and one word for the part that was hurt."""
    rng, letters = np.random.default_rng(seed), [*"bcdfgmpqtvwxyz"]
    words = np.random.default_rng(0).choice(letters, (6, 60, 6))
    accident, part = rng.integers(6, size=count), rng.integers(4, size=count)
    texts = [
        " ".join([*map("".join, rng.permutation(words[own])[:20]), PARTS[hurt]])
        for own, hurt in zip(accident, part, strict=True)
    ]
    return pd.DataFrame({"text": texts}), part
