"""Lets the user choose the encoders of texts and images, and says how long they will take."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from ....core.data.features import pretrained
from ....core.data.features.encoding_time import encoder_and_seconds
from ....core.data.source import Role, Source
from ....core.data.survey import Plan, Survey
from ....core.errors import LinkwiseError
from ....core.experiments.schedule import in_words
from ..session import current_visitor, remembered

_ENCODERS: Mapping[Role, Mapping[str | None, str]] = {
    "text": {
        None: "Automatic: by the texts' language",
        pretrained.TEXT_ENCODER: "English (all-MiniLM-L6-v2)",
        pretrained.MULTILINGUAL_ENCODER: "Multilingual (MiniLM-L12-v2)",
        pretrained.TFIDF: "TF-IDF: words alone, with no download",
    },
    "image": {
        None: "Automatic: by what the images show",
        pretrained.IMAGE_ENCODER: "Photographs (DINOv2 small)",
        pretrained.PIXELS: "Pixels, with no download",
    },
}
_AUTOMATIC = {
    pretrained.TEXT_ENCODER: "The English encoder will be used, as no other language stands out. ",
    pretrained.MULTILINGUAL_ENCODER: (
        "The multilingual encoder (470 MB) will be used, as many texts are not in English. "
    ),
    pretrained.IMAGE_ENCODER: "DINOv2 will be used, as it groups photographs best. ",
    pretrained.PIXELS: "Pixels will be used, as these do not look like photographs. ",
}


def choose_encoders(key: str, source: Source, found: Survey, start: Plan) -> dict[str, str | None]:
    """As `Project` takes them."""
    chosen = {}
    for role in _ENCODERS:
        if names := [name for name, own in found.learned.items() if own == role]:
            chosen[f"{role}_encoder"] = encoder = _encoder(key, role, start)
            is_encoded = encoder == getattr(start, f"{role}_encoder") and all(
                start.roles.get(name) == role for name in names
            )
            if not is_encoded and not found.problems:
                forecast = partial(_forecast, source, found, role, encoder)
                st.caption(remembered(f"{key}-{role}-time", [source, names, encoder], forecast))
    return chosen


def offered_encoders(role: Role) -> list[str]:
    return [name for name in _ENCODERS[role] if name]


def title_of(encoder: str) -> str:
    return _ENCODERS["text"].get(encoder) or _ENCODERS["image"].get(encoder) or encoder


def _forecast(source: Source, found: Survey, role: Role, chosen: str | None) -> str:
    try:
        encoder, seconds = encoder_and_seconds(source, found, role, chosen)
    except LinkwiseError:  # applying the choices explains it, and they must stay open to change
        return ""
    choice = _AUTOMATIC.get(encoder, "") if chosen is None else ""
    if seconds is None:
        is_plain = encoder in (pretrained.PIXELS, pretrained.TFIDF)
        return choice + ("This is quick." if is_plain else "Its time depends on the model's size.")
    return (
        f"{choice}Encoding takes {in_words(seconds)} on this computer's CPU, and less on a GPU. "
        "The model is downloaded on first use."
    )


def _encoder(key: str, role: Role, start: Plan) -> str | None:
    current = getattr(start, f"{role}_encoder")
    titles = {**_ENCODERS[role]}
    titles.setdefault(current, current)
    # Until the user chooses, the box follows the project, whose encoder another tab may change.
    edited = f"{key}-{role}-encoder-before-edit"
    title = st.selectbox(
        f"{role.capitalize()} encoder",
        titles.values(),
        list(titles).index(current),
        key=f"{key}-{role}-encoder-{st.session_state.get(edited, current)}",
        on_change=lambda: st.session_state.setdefault(edited, current),
        accept_new_options=True,
        persist_state="page",
        help="Or type a model's name on the Hugging Face hub, or the path of its folder.",
    )
    offered = [name for name in titles if titles[name] == title]
    return offered[0] if offered else current_visitor().encoder(title)
