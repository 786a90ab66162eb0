"""How each column of a source would be used, given the user's choices. It loads no model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import LinkwiseError
from ..records import Progress, no_progress
from .column import Column
from .doubts import category_warnings, codes_warnings, label_warnings
from .limits import MIN_ROWS
from .names import find_names, listing
from .numbers import read_numbers
from .own_columns import own_columns, own_columns_note
from .roles import ColumnReport, describe
from .source import UNLEARNED, Matrix, Role, Source
from .truth import Classes, classes_of, column_of_labels, gives_away, labels_problem
from .values import label_keys

_LABEL_NAMES = ("label", "labels", "class", "target", "true_label", "truth")


@dataclass(frozen=True)
class Plan:
    """What the user chose. None leaves the choice to Linkwise."""

    roles: Mapping[str, Role] = field(default_factory=dict)
    forgiving: Sequence[str] = ()  # columns whose cells count as gaps where they do not fit
    label: str | None = None  # the true labels
    known: str | None = None  # labels for some rows, which serve as answers
    text_encoder: str | None = None
    image_encoder: str | None = None

    @property
    def label_columns(self) -> list[str]:
        return [name for name in (self.label, self.known) if name is not None]

    def choosing(self, roles: Mapping[str, Role]) -> "Plan":
        """To insist on a role is to accept the loss of the cells that do not fit it."""
        forgiving = sorted({*self.forgiving, *roles})
        return replace(self, roles={**self.roles, **roles}, forgiving=forgiving)


@dataclass(frozen=True)
class Survey:
    rows: int
    plan: Plan  # with the columns' names as the source spells them
    columns: list[ColumnReport]
    giveaways: list[str]
    doubts: Sequence[str] = ()  # about cells that may be misread
    label_problems: Sequence[str] = ()  # why the true or known labels cannot be used

    @property
    def learned(self) -> dict[str, Role]:
        apart = self.plan.label_columns
        return {
            c.name: c.role for c in self.columns if c.role not in UNLEARNED and c.name not in apart
        }

    @property
    def problems(self) -> list[str]:
        if self.rows < MIN_ROWS:
            return [f"Clustering needs at least {MIN_ROWS} rows, and the data has {self.rows}."]
        if not self.learned:
            remarks = [f'"{each.name}" {each.remark}' for each in self.columns if each.remark]
            return [f"No column is left to learn from{': ' * bool(remarks)}{listing(remarks, 5)}."]
        return [*self.label_problems, *(each.problem for each in self.faulty if each.problem)]

    @property
    def faulty(self) -> list[ColumnReport]:
        learned = self.learned
        return [each for each in self.columns if each.problem and each.name in learned]

    @property
    def warnings(self) -> list[str]:
        warnings = [*self.doubts]
        if self.giveaways:
            names = listing([f'"{name}"' for name in self.giveaways])
            warnings.append(
                f"The true label is given away by {names}. Learning from such a column flatters "
                "the scores, so it is best ignored."
            )
        if self.plan.label is None and (name := likely_label([*self.learned])):
            warnings.append(
                f'"{name}" is learned from. If it is the true label, choose it as such.'
            )
        return warnings

    def check(self) -> None:
        if problems := self.problems:
            more = [f"({len(problems) - 3:,} more columns have such faults.)"] * (len(problems) > 3)
            raise LinkwiseError("\n".join(problems[:3] + more))

    def learns_as(self, other: "Survey") -> bool:
        """Whether the same rows would get the same features under both."""

        def encoders(plan: Plan) -> list[str | None]:
            chosen = {"text": plan.text_encoder, "image": plan.image_encoder}
            return [chosen.get(role) for role in self.learned.values()]

        return self.learned == other.learned and encoders(self.plan) == encoders(other.plan)


def likely_label(names: Sequence[str]) -> str | None:
    return next((name for name in names if name.lower() in _LABEL_NAMES), None)


def truth_of(source: Source, label: str | None) -> Classes | None:
    column = _true_labels(source, label)
    return None if column is None else classes_of(column)


def label_problems(source: Source, label: str | None, known: str | None) -> list[str]:
    columns = [_true_labels(source, label), None if known is None else source.column(known)]
    problems = [labels_problem(column) for column in columns if column is not None]
    return [each for each in problems if each]


def _true_labels(source: Source, label: str | None) -> Column | None:
    if label is not None:
        return source.column(label)
    return None if source.labels is None else column_of_labels(source.labels, source.parts)


def survey(
    source: Source,
    plan: Plan,
    progress: Progress = no_progress,
    findings: dict[Any, Any] | None = None,
) -> Survey:
    """`findings` keeps what was found in each column, for further surveys of the same source."""
    plan, findings = _as_spelled(plan, source), {} if findings is None else findings
    reports, results = [], own_columns(source)
    for place, name in enumerate(source.cells.names):
        progress("Looking at the columns", place / len(source.names))
        role = plan.roles.get(name) or source.usual_roles.get(name)
        if (asked := (name, role, name in plan.forgiving)) not in findings:
            findings[asked] = describe(source.column(name), source.files, *asked[1:])
        report = findings[asked]
        if role is None and name in results:
            report = ColumnReport(
                name, "ignored", report.missing, remark="is Linkwise's own result"
            )
        elif role is None and name in source.hidden_columns:
            report = ColumnReport(name, "ignored", report.missing, remark="is hidden in the sheet")
        elif source.matrix and role is None and report.role not in UNLEARNED:
            report = ColumnReport(name, "ignored", report.missing, remark="is a detail")
        reports.append(report)
    if source.matrix:
        reports.append(_describe_matrix(source.matrix, plan.roles.get(source.matrix.name)))
    found = Survey(len(source), plan, reports, [])
    if not found.learned:
        found = replace(found, columns=[_in_spare_role(each, source) for each in reports])
    if (labelling := ("labels", plan.label, plan.known)) not in findings:
        findings[labelling] = label_problems(source, plan.label, plan.known)
    found = replace(found, label_problems=findings[labelling])
    doubts = _doubts(source, found, findings)
    used = {*found.learned, *plan.label_columns}
    if ignored := [name for name in results if name not in used]:
        doubts.append(own_columns_note(ignored))
    return replace(found, giveaways=_giveaways(source, found, findings), doubts=doubts)


def _as_spelled(plan: Plan, source: Source) -> Plan:
    spelled = find_names(plan.label_columns, source.cells.names)
    spelled |= find_names(plan.roles, source.names)
    label, known = spelled.get(plan.label or ""), spelled.get(plan.known or "")
    if label is not None and label == known:
        raise LinkwiseError(
            f'"{label}" cannot be both the true label, which never trains, and the known labels.'
        )
    roles = {spelled[name]: role for name, role in plan.roles.items()}
    forgiving = [spelled[name] for name in plan.forgiving]
    return replace(plan, roles=roles, forgiving=forgiving, label=label, known=known)


def _describe_matrix(matrix: Matrix, role: Role | None) -> ColumnReport:
    values, problem = matrix.values, None
    if role not in (None, matrix.role, "ignored"):
        problem = f'"{matrix.name}" is an array, so its role is {matrix.role} or ignored.'
    stored = values.data if sparse.issparse(values) else values
    missing = int(np.isnan(stored).sum()) if stored.dtype.kind == "f" else 0
    remark = f"has {' by '.join(map(str, values.shape[1:]))} values a row"
    return ColumnReport(matrix.name, role or matrix.role, missing, None, remark, problem)


def _in_spare_role(report: ColumnReport, source: Source) -> ColumnReport:
    if report.spare_role is None:
        return report
    described = describe(source.column(report.name), source.files, report.spare_role)
    return replace(described, remark=f"{report.remark}, but nothing else is left to learn from")


def _doubts(source: Source, found: Survey, findings: dict[Any, Any]) -> list[str]:
    learned = found.learned
    doubts = codes_warnings({c.name: c.codes for c in found.columns if c.name in learned})
    checks: dict[str | None, Callable[[Column], list[str]]] = {
        c.name: category_warnings
        for c in found.columns
        if learned.get(c.name) == "category" and not source.matrix_named(c.name)
    }
    checks |= dict.fromkeys((found.plan.label, found.plan.known), label_warnings)
    for name, check in checks.items():
        if name is not None:
            if (check, name) not in findings:
                findings[check, name] = check(source.column(name))
            doubts += findings[check, name]
    return doubts


def _giveaways(source: Source, found: Survey, findings: dict[Any, Any]) -> list[str]:
    if (truth := truth_of(source, found.plan.label)) is None:
        return []
    readers: dict[Role, Callable[[Column], Any]] = {
        "category": lambda column: label_keys(column.text),
        "number": lambda column: read_numbers(column).values,
    }
    names = []
    for name, role in found.learned.items():
        if role in readers and not source.matrix_named(name):
            if (asked := ("gives away", found.plan.label, name, role)) not in findings:
                findings[asked] = gives_away(readers[role](source.column(name)), truth)
            names += [name] * findings[asked]
    return names
