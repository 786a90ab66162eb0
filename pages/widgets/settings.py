"""A project's settings, folded away in the bar. A new project offers two of them too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import uuid4

import streamlit as st

from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.model.overrides import OVERRIDES
from ...core.records import METHODS, Method
from .session import current_visitor
from .text import show_note, show_problem

_METHOD_NAMES: dict[Method, str] = {
    "guided": "guided: best with few answers",
    "sdec": "sdec: SDEC, few-answer weighting",
    "scdec": "scdec: SC-DEC, few-answer weighting",
    "dec": "dec: does not use answers",
    "idec": "idec: does not use answers",
}

_DEVICE_NAMES = {
    "auto": "Automatic: a GPU if there is one that works",
    "cpu": "CPU",
    "cuda": "NVIDIA GPU",
    "mps": "Apple GPU",
}


@dataclass
class _Form:
    """The saved values that the fields began with. A new key makes Streamlit forget old entries."""

    method: Method
    clusters: int | None
    auto_refine: bool
    device: str
    overrides: Mapping[str, str]  # as text, since a number input with a value cannot be emptied
    key: str = field(default_factory=lambda: f"settings-{uuid4().hex}")
    warned_of: int | None = None

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        saved = workspace.project.settings
        texts = dict.fromkeys(OVERRIDES, "") | {n: f"{v:g}" for n, v in saved.overrides.items()}
        return cls(saved.method, saved.clusters, workspace.jobs.auto_refine, saved.device, texts)

    def draw(self) -> None:
        choose_method(self.method, f"{self.key}-method")
        _choose_clusters(self.clusters, f"{self.key}-clusters")
        st.toggle("Refine by itself after answers", self.auto_refine, key=f"{self.key}-auto_refine")
        devices = dict(_DEVICE_NAMES)
        devices.setdefault(self.device, self.device)  # a command may have chosen "cuda:1"
        st.selectbox(
            "Device",
            devices,
            [*devices].index(self.device),
            devices.__getitem__,
            key=f"{self.key}-device",
        )
        with st.expander("Expert settings"):
            for name, meaning in OVERRIDES.items():
                st.text_input(
                    f"`{name}`: {meaning}",
                    self.overrides[name],
                    placeholder="The method's own",
                    key=f"{self.key}-{name}",
                )

    def changes(self, saved_overrides: Mapping[str, float]) -> dict[str, Any]:
        """Only what the user changed, since anyone may have changed the rest meanwhile."""
        names = "method", "clusters", "auto_refine", "device"
        entered = {name: self._entry(name) for name in names}
        # A form cannot clear the box as a number is typed, so a typed number outranks an old tick.
        if self._entry("clusters-find") and self.clusters is not None:
            entered["clusters"] = None
        changes = {name: value for name, value in entered.items() if value != getattr(self, name)}
        typed = {name: self._entry(name).strip() for name in OVERRIDES}
        if edited := {name: text for name, text in typed.items() if text != self.overrides[name]}:
            kept = {name: value for name, value in saved_overrides.items() if name not in edited}
            changes["overrides"] = kept | {
                n: _number(n, text) for n, text in edited.items() if text
            }
        return changes

    def _entry(self, name: str) -> Any:
        return st.session_state[f"{self.key}-{name}"]


@st.fragment
def show(workspace: Workspace) -> None:
    key = f"settings-{workspace.name}"
    popover = st.popover(
        "Settings",
        icon=":material/tune:",
        type="tertiary",
        key=f"{key}-open",
        on_change=lambda: st.session_state.pop(key, None),
    )
    if not popover.open:
        return
    with popover, st.form("settings", border=False, width=340):
        fields, outcome = st.container(), st.container()
        is_pressed = st.form_submit_button("Apply", type="primary")
        is_confirmed = st.session_state.get("settings-anyway", False)
        with outcome:  # above the button, which may be the last thing in view
            is_sent = key in st.session_state and (is_pressed or is_confirmed)
            if is_sent and _apply(workspace, st.session_state[key], is_confirmed):
                del st.session_state[key]
        if key not in st.session_state:
            st.session_state[key] = _Form.of(workspace)
        with fields:
            st.session_state[key].draw()


def _apply(workspace: Workspace, form: _Form, is_confirmed: bool) -> bool:
    """Says how it went, and returns whether the form's entries are saved."""
    try:
        before = workspace.project.settings
        changes = form.changes(before.overrides)
        count = changes.get("clusters")
        is_meant = is_confirmed and count == form.warned_of
        if count is not None and not is_meant and count < (held := workspace.held_groups()):
            form.warned_of = count
            _warn_of_count(count, held)
            return False
        workspace.editor(current_visitor().name).change_settings(**changes)
        if workspace.project.settings != before:
            workspace.jobs.request()
    except LinkwiseError as error:
        show_problem(error)
        return False
    kept = "Applied. Your answers and your own groups are kept."
    st.caption(kept if changes else "You have changed nothing.")
    return True


def _warn_of_count(count: int, held: int) -> None:
    """A number of clusters that cannot hold needs a second press, after the reason is shown."""
    show_note(
        f"Not applied yet. You have named, assigned rows to, fixed or locked {held:,} groups, and "
        f"only you can end those. There would be {held:,} clusters, and not {count:,}, until "
        "you merge some in Groups."
    )
    st.form_submit_button("Apply anyway", key="settings-anyway")


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise LinkwiseError(f'{name} must be a number or empty, not "{text}".') from None


def choose_method(current: Method, key: str) -> Method:
    index = METHODS.index(current)
    return st.selectbox("Method", METHODS, index, _METHOD_NAMES.__getitem__, key=key)


def _choose_clusters(current: int | None, key: str) -> None:
    """A number input that starts with a value cannot be emptied, so a box stands for no number."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Number of clusters", min_value=2, value=current, placeholder="Any", key=key, width=135
        )
        st.checkbox(
            "Find it for me",
            current is None,
            help="Linkwise proposes a number in place of yours, and your answers change it.",
            key=f"{key}-find",
        )
