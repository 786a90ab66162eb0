"""Lets the user choose the encoders of texts and images."""

from collections.abc import Mapping

import streamlit as st

from ....core.data.features import pretrained
from ....core.data.source import Role, Source
from ....core.data.survey import Plan, Survey
from ..session import current_visitor

_ENCODERS: Mapping[Role, Mapping[str | None, str]] = {
    "text": {
        None: "English (all-MiniLM-L6-v2)",
        pretrained.MULTILINGUAL_ENCODER: "Multilingual (MiniLM-L12-v2)",
        pretrained.TFIDF: "TF-IDF: words alone, with no download",
    },
    "image": {
        None: "Automatic: pixels if small and uniform",
        pretrained.IMAGE_ENCODER: "Photographs (DINOv2 small)",
        pretrained.PIXELS: "Pixels, with no download",
    },
}


def choose_encoders(key: str, source: Source, found: Survey, start: Plan) -> dict[str, str | None]:
    """As `Project` takes them."""
    encoded = [role for role in _ENCODERS if role in found.learned.values()]
    return {f"{role}_encoder": _encoder(key, role, start) for role in encoded}


def _encoder(key: str, role: Role, start: Plan) -> str | None:
    current = getattr(start, f"{role}_encoder")
    titles = {**_ENCODERS[role]}
    titles.setdefault(current, current)
    title = st.selectbox(
        f"{role.capitalize()} encoder",
        titles.values(),
        list(titles).index(current),
        key=f"{key}-{role}-encoder",
        accept_new_options=True,
        persist_state="page",
        help="Or type a model's name on the Hugging Face hub, or the path of its folder.",
    )
    offered = [name for name in titles if titles[name] == title]
    return offered[0] if offered else current_visitor().encoder(title)
