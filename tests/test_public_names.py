"""Programs rely on every line of saved/public-names.txt. Add to it, and take nothing away."""

import inspect
import re
from argparse import _SubParsersAction
from dataclasses import fields
from pathlib import Path

import linkwise
from linkwise.core.cli.parser import parser
from linkwise.core.data.options import ReadOptions
from linkwise.core.hosting.options import Hosting
from linkwise.core.project.audits import Quality
from linkwise.core.project.clusters import Profile
from linkwise.core.project.fixes import Receipt
from linkwise.core.project.saved_model import Model
from linkwise.core.project.team import Agreement
from linkwise.core.questions.stopping import Advice
from linkwise.core.records import GroupQuestion, Question, Settings
from linkwise.core.store.versions import Version
from linkwise.pages.server.site import Site
from linkwise.pages.widgets.component import MODULES

PINNED = Path(__file__).parent / "saved" / "public-names.txt"


def of_callable(name, function):
    """A line for each argument, so that a new one only adds a line."""
    yield name
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(given):
        position = f"{place}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}({position}{each.replace(annotation=each.empty)})"


def of_class(kind):
    for name in dir(kind):
        owner = next(each for each in kind.__mro__ if name in vars(each))
        is_ours = owner.__module__.startswith("linkwise") and not re.fullmatch(
            "_.*|set_.*_request", name
        )
        member = inspect.getattr_static(kind, name)
        if isinstance(member, property) and is_ours:
            yield f"{kind.__name__}.{name}"
        elif is_ours and callable(getattr(kind, name)):
            yield from of_callable(f"{kind.__name__}.{name}", getattr(kind, name))


def of_command(name, command):
    for action in command._actions:
        if isinstance(action, _SubParsersAction):
            for word, inner in action.choices.items():
                yield from of_command(f"{name} {word}", inner)
        else:
            yield from (f"{name} {each}" for each in action.option_strings or [action.dest.upper()])


def public_names(home):
    for name in linkwise.__all__:
        thing = getattr(linkwise, name)
        yield from [name] if name in ("LinkwiseError", "Project") else of_callable(name, thing)
        yield from of_class(thing) if inspect.isclass(thing) else ()
    yield from of_class(Model)
    records = Advice, Agreement, GroupQuestion, Profile, Quality, Question, Receipt, Settings
    for record in (*records, Version):
        yield from (f"{record.__name__}.{each.name}" for each in fields(record))
    yield from (f"reading option {name}" for name in ReadOptions.__annotations__)
    yield from of_command("linkwise", parser())
    routes = {route.path for route in Site(Hosting(home)).routes}
    yield from (f"route {path}" for path in routes - {MODULES})  # that changes with the scripts


def test_the_public_names_are_those_pinned(tmp_path):
    assert {*public_names(tmp_path)} == {*PINNED.read_text().splitlines()}
