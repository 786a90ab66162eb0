"""What each command does. `inspect` needs no project, so the others import that themselves."""

import json
from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..data.codebooks import Entry, read_codebook
from ..data.features.encoding_time import encoder_and_seconds
from ..data.names import counted, listing
from ..data.options import ReadOptions, checked_options
from ..data.readers.any_source import read_source
from ..data.source import UNLEARNED, Source
from ..data.survey import Survey, survey
from ..errors import LinkwiseError
from ..metrics import LEARNED_FROM_LABELS
from ..project import plans
from ..records import Progress
from .progress_bar import progress_bar

if TYPE_CHECKING:
    from ..project.project import Project

_QUICK_SECONDS = 2.0  # work that ends sooner shows no progress bar
_COLUMN_CHOICES = ("label", "known", "text_encoder", "image_encoder")


def run(options: Namespace) -> None:
    if options.command == "inspect":
        _inspect(options)
        return
    commands = {
        "new": _new,
        "append": _append,
        "revise": _revise,
        "import": _import,
        "refine": _refine,
        "export": _export,
        "unpack": _unpack,
        "apply": _apply,
    }
    with progress_bar(0 if options.command == "refine" else _QUICK_SECONDS) as progress:
        outcome = commands[options.command](options, progress)
    print(outcome)


def _inspect(options: Namespace) -> None:
    plan = plans.first_plan(options.ignore, dict(options.role), known=options.known)
    with progress_bar(_QUICK_SECONDS) as progress:
        source = read_source(options.data, _reading(options), progress)
        source, label = plans.with_label(source, options.label)
        found = survey(source, replace(plan, label=label), progress)
    learned, columns = found.learned, []
    for each in found.columns:
        column = {"name": each.name, "role": each.role, "missing": each.missing}
        known = {"mean": each.mean, "remark": each.remark, "problem": each.problem}
        column |= {key: value for key, value in known.items() if value is not None}
        columns.append(column | {"learned": each.name in learned})
    reading = {"rows": found.rows, "columns": columns, "notes": [*source.notes, *found.warnings]}
    if not found.problems and (encoders := _default_encoders(source, found)):
        reading["encoders"] = encoders
    print(json.dumps(reading, indent=2))
    if found.faulty or found.label_problems:
        found.check()


def _default_encoders(source: Source, found: Survey) -> dict[str, object]:
    roles = [role for role in ("text", "image") if role in found.learned.values()]
    estimates = {role: encoder_and_seconds(source, found, role, None) for role in roles}
    return {
        role: {"name": name, "seconds_on_this_cpu": round(seconds or 0)}
        for role, (name, seconds) in estimates.items()
    }


def _new(options: Namespace, progress: Progress) -> str:
    from ..project.project import Project

    given = _given(options, "clusters", "ignore", "method", "seed", "device", *_COLUMN_CHOICES)
    given |= {"roles": dict(options.role), "progress": progress, **_reading(options)}
    given |= {"groups": _codebook(options), "closed": options.closed}
    project = Project.create(options.folder, options.data, **given)
    shown = [name for name, role in project.roles().items() if role in UNLEARNED]
    unlearned = f" Shown, but not learned from: {listing(shown)}." if shown else ""
    return f"Created {options.folder} with {len(project):,} rows.{unlearned}{_assigned(project)}"


def _append(options: Namespace, progress: Progress) -> str:
    project = _open(options)
    project.append(options.data, progress=progress, **_reading(options))
    return f"{options.folder} now has {len(project):,} rows. Refine it to take them in."


def _revise(options: Namespace, progress: Progress) -> str:
    given = _given(options, *_COLUMN_CHOICES)
    changes: dict[str, Any] = {name: value or None for name, value in given.items()}
    roles: dict[str, Any] = dict.fromkeys(options.ignore, "ignored") | dict(options.role)
    project, groups = _open(options), _codebook(options)
    if groups is None or roles or changes:
        project.revise(roles=roles, progress=progress, **changes)
    if groups is not None:
        project.list_groups(groups, closed=options.closed)
    return f"Changed {options.folder}. Refine it to take that in."


def _import(options: Namespace, _progress: Progress) -> str:
    project, insist = _open(options), not options.no_insist
    count = project.import_answers(options.data, by=options.by, insist=insist, **_reading(options))
    return f"New answers: {count:,}.{_assigned(project)}"


def _refine(options: Namespace, progress: Progress) -> str:
    project = _open(options)
    version = project.refine(progress=progress)
    facts = [f"{version.clusters} clusters", f"{version.moved:,} rows moved"]
    facts += [f"{name.upper()} {value:.3f}" for name, value in (version.scores or {}).items()]
    caveat = f" {LEARNED_FROM_LABELS}" * version.learned_from_labels
    count = len(project.proposals())
    waiting = f" Proposed in the inbox: {counted(count, 'new group')}." if count else ""
    return f"Version {version.number}: {', '.join(facts)}.{caveat}{waiting}"


def _export(options: Namespace, progress: Progress) -> str:
    from ..project.any_export import PAGES

    project, out, exact = _open(options), options.out, options.exact
    if options.column and options.what not in PAGES:
        raise LinkwiseError("--column is for --what report and --what map.")
    match options.what:
        case "labels":
            project.export(out, exact=exact, progress=progress)
        case "report":
            project.export_report(out, columns=options.column)
        case "answers":
            project.export_answers(out, exact=exact)
        case "codebook":
            project.export_codebook(out, exact=exact)
        case "embedding":
            project.export_embedding(out, exact=exact)
        case "map":
            project.export_map(out, columns=options.column)
        case "model":
            project.save_model(out)
        case "project":
            project.save_archive(out)
    return f"Wrote {out}."


def _unpack(options: Namespace, _progress: Progress) -> str:
    from ..project.project import Project

    project = Project.open_archive(options.archive, options.folder)
    return f"Created {options.folder} with {len(project):,} rows."


def _apply(options: Namespace, progress: Progress) -> str:
    from ..project.saved_model import load_model

    model = load_model(options.model, device=options.device)
    given = {"exact": options.exact, "propose": options.propose, "progress": progress}
    model.apply(options.data, options.out, **given, **_reading(options))
    return f"Wrote {options.out}."


def _codebook(options: Namespace) -> list[Entry] | None:
    if options.groups is None and options.closed:
        raise LinkwiseError("--closed needs the codebook, as --groups FILE.")
    return None if options.groups is None else read_codebook(options.groups)


def _assigned(project: "Project") -> str:
    if (table := project.assignments()).empty:
        return ""
    rows, groups = table["row"].nunique(), table["cluster"].nunique()
    return f" Assigned so far: {counted(rows, 'row')}, in {counted(groups, 'group')}."


def _open(options: Namespace) -> "Project":
    from ..project.project import Project

    project = Project.open(options.folder)
    if options.device is not None:
        project.configure(device=options.device)
    return project


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: vars(options)[name] for name in names if vars(options)[name] is not None}


def _reading(options: Namespace) -> ReadOptions:
    return checked_options(_given(options, *ReadOptions.__annotations__))
