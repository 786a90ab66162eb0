"""Gathers what the report shows. Of the rows, that is only what may be shared."""

from collections.abc import Sequence
from pathlib import Path

from ..data import display
from ..data.display import Field
from ..data.names import counted
from ..data.sharing import shared_of
from ..data.writers.any_format import check_suffix
from ..data.writers.outline import groups_in
from ..data.writers.report_page import (
    Audit,
    Batch,
    Change,
    Estimate,
    Examples,
    Report,
    write_report_page,
)
from ..records import ASIDE, Ints, Progress
from . import audits, batches, clusters, inbox
from .exports import PAGE_SUFFIXES, branches_of
from .state import CurrentVersion, ProjectState

_TEXTS, _PICTURES, _TABLE_ROWS = 3, 6, 2
_TRAITS, _CELLS = 2, 3
_LONGEST_TEXT, _LONGEST_CELL = 150, 40
_PICTURE_SIDE = 72
_PURE = "Of two rows in one group, how often they belong together"
_WHOLE = "Of two rows that belong together, how often they share a group"


def write_report(
    state: ProjectState, path: Path, columns: Sequence[str], progress: Progress
) -> None:
    check_suffix(path, PAGE_SUFFIXES)
    branches = branches_of(state, current := state.trained())
    chooser = _ExampleChooser(state, current, columns)
    groups, examples = groups_in(branches), {}
    for done, group in enumerate(groups):
        progress("Choosing the examples", done / len(groups))
        examples[group] = chooser.of(group.rows, ASIDE if group.cluster is None else group.cluster)
    report = Report(
        state.store.folder.name,
        current.version.number,
        branches,
        state.coordinates(current),
        examples,
        _audit(state),
        _batch(state, chooser),
    )
    write_report_page(path, report)


class _ExampleChooser:
    def __init__(
        self, state: ProjectState, current: CurrentVersion, columns: Sequence[str]
    ) -> None:
        data = current.data
        self._shared = shared_of(data.source, data.survey, columns)
        self._geometry, self._traits = state.geometry(current), state.traits(data)
        self._levels = display.levels(data.source)

    def of(self, rows: Ints, cluster: int = ASIDE) -> Examples:
        """Pictures and texts speak for themselves. Other rows get their cluster's traits too."""
        source, typical = self._shared.source, self._geometry.examples(rows, _PICTURES)
        picked = [self._picked_cells(row) for row in typical]
        if source.is_pictured:
            found = (display.picture(source, row, self._levels) for row in typical)
            pictures = [display.thumbnail(each, _PICTURE_SIDE) for each in found if each]
            return Examples([" · ".join(each) for each in picked if each], pictures=pictures)
        items = [display.fields(source, row, self._shared.learned, {}) for row in typical]
        texts = [" · ".join(e.text for e in item if e.role == "text" and e.text) for item in items]
        if all(texts):
            different = dict.fromkeys(
                " · ".join([_brief(text, _LONGEST_TEXT), *cells])
                for text, cells in zip(texts, picked, strict=True)
            )
            return Examples([*different][:_TEXTS])
        traits = [] if cluster == ASIDE else self._traits.of(self._geometry.labels, cluster)
        telling = [each.column for each in traits]
        lines = [
            " · ".join([f"Row {row}", *cells, *_few_cells(item, telling)])
            for row, cells, item in zip(typical, picked, items, strict=True)
        ]
        if traits and self._traits.facets.single_cells.genes:
            return Examples(lines[:_TABLE_ROWS], traits=[f"Markers: {', '.join(telling)}"])
        words = [f"{each.summary}: {each.detail}" for each in traits[:_TRAITS]]
        return Examples(lines[:_TABLE_ROWS], traits=words)

    def _picked_cells(self, row: int) -> list[str]:
        item = display.fields(self._shared.source, row, self._shared.picked, {})
        return [_cell(each) for each in item if each.text]


def _few_cells(item: Sequence[Field], telling: Sequence[str]) -> list[str]:
    """The `telling` ones first."""
    filled = {each.name: each for each in item if each.text}
    names = [name for name in dict.fromkeys([*telling, *filled]) if name in filled]
    return [_cell(filled[name]) for name in names[:_CELLS]]


def _cell(field: Field) -> str:
    return f"{_brief(field.name, _LONGEST_CELL)}: {_brief(field.text, _LONGEST_CELL)}"


def _brief(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"


def _audit(state: ProjectState) -> Audit | None:
    if (quality := audits.latest_quality(state.store)) is None:
        return None
    estimates = [Estimate(_PURE, *quality.precision), Estimate(_WHOLE, *quality.recall)]
    # An interval from 0 to 1 stands for a measure that no verdict supports.
    if not (known := [each for each in estimates if each.low > 0 or each.high < 1]):
        return None
    moved = quality.moved_since
    since = f"{counted(moved, 'row')} changed group" if moved else "the data or the groups changed"
    caveat = f"It was made on version {quality.version}, and {since} afterwards."
    return Audit(known, quality.pairs, caveat if quality.out_of_date else "")


def _batch(state: ProjectState, chooser: _ExampleChooser) -> Batch | None:
    if not (rows := batches.latest_rows(state)):
        return None
    proposed = inbox.proposals(state)
    named = zip(clusters.proposal_names(state, proposed), proposed, strict=True)
    proposals = [(name, len(each.rows), chooser.of(each.rows)) for name, each in named]
    table = batches.share_changes(state, inbox.of_batches(proposed))[[*Change._fields]]
    changes = {cluster: Change(*cells) for cluster, *cells in table.itertuples()}
    return Batch(rows.start, changes, proposals, inbox.warnings(state, proposed))
