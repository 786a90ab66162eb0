"""The report's section on what changed with the latest batch."""

from xml.etree.ElementTree import Element

from ...records import ASIDE
from ..names import counted
from .markup import el
from .outline import Branch, groups_in
from .report_contents import Batch, Report
from .report_parts import percent, portrait_parts, section, table, title

_HEADINGS = ["Group", "", "Rows in the batch", "Share before", "Share of the batch"]
_PROPOSED = (
    "These may be new groups. Until someone accepts them, their rows can count in other groups' "
    "totals, but not in those groups' shares of the batch."
)


class BatchChanges:
    def __init__(self, report: Report, batch: Batch) -> None:
        self._batch, self._groups = batch, groups_in(report.branches)
        self.rows = len(report.places) - batch.start

    def section(self) -> Element:
        batch = self._batch
        marked = (each for each in self._groups if self._trend(each) is not None)
        changed = [each for each in marked if not batch.changes[each.cluster].proposed]
        changed.sort(key=lambda each: self._shares(each)[0] - self._shares(each)[1])
        added = f"{counted(self.rows, 'row')} came after the earlier {batch.start:,}."
        outcome = "These groups are new, or changed" if changed else "No group's share changed"
        proposals = (
            el(
                "article",
                el("h3", el("i", name, dir="auto")),
                el("p.facts", counted(size, "row")),
                *portrait_parts(portrait),
            )
            for name, size, portrait in batch.proposals
        )
        return section(
            "Change with the latest batch",
            el("p", f"{added} {outcome} by more than chance would explain."),
            table(_HEADINGS, *map(self._line, changed)) if changed else None,
            el("p", _PROPOSED) if batch.proposals else None,
            *proposals,
            *(el("p.note", each) for each in batch.warnings),
        )

    def remark(self, branch: Branch) -> Element:
        share = percent(self._shares(branch)[1])
        return el("span", f" · {share} of the latest batch ", self._trend(branch))

    def _line(self, group: Branch) -> Element:
        return el(
            "tr",
            el("th", title(group), scope="row"),
            el("td", self._trend(group)),
            el("td.number.wide-only", f"{self._batch.changes[group.cluster].batch:,}"),
            *(el("td.number", percent(share)) for share in self._shares(group)),
        )

    def _shares(self, branch: Branch) -> tuple[float, float]:
        """Of the earlier rows, and of the batch."""
        changes = [self._batch.changes[id] for id in branch.ids if id in self._batch.changes]
        before, added = sum(e.before for e in changes), sum(e.batch for e in changes)
        return before / self._batch.start, added / self.rows

    def _trend(self, branch: Branch) -> Element | None:
        change = self._batch.changes.get(branch.cluster)
        if change is None:
            return None
        if change.proposed:
            return el("b", "Proposed")
        if branch.cluster != ASIDE and branch.rows.min() >= self._batch.start:
            return el("b.grew", "★ New")
        words = {1: ("b.grew", "▲ Grew"), -1: ("b.shrank", "▼ Shrank")}
        return el(*words[change.trend]) if change.trend else None
