"""saved/public-names.txt pins what the user docs show, and no more. Programs rely on each line.

A line may go only with an upgrade step in the changelog.
"""

import inspect
import re
from argparse import _SubParsersAction
from dataclasses import fields
from pathlib import Path

import pytest

import linkwise
from linkwise.core.cli.parser import parser
from linkwise.core.data.options import ReadOptions
from linkwise.core.hosting.options import Hosting
from linkwise.core.project.accuracy import Accuracy
from linkwise.core.project.audits import Quality
from linkwise.core.project.clusters import Profile
from linkwise.core.project.fixes import Receipt
from linkwise.core.project.saved_model import Model
from linkwise.core.project.team import Agreement
from linkwise.core.questions.stopping import Advice
from linkwise.core.records import GroupQuestion, Question, Settings
from linkwise.core.store.versions import Version
from linkwise.pages.server.site import Site

ROOT = Path(__file__).parents[1]
PINNED = set((ROOT / "tests" / "saved" / "public-names.txt").read_text().splitlines())

# The docs show a record by the call that gives it, and not by its class.
RECORDS = {
    "accuracy": Accuracy,
    "advice": Advice,
    "agreement": Agreement,
    "describe": Profile,
    "group_questions": GroupQuestion,
    "move": Receipt,
    "quality": Quality,
    "questions": Question,
    "refine": Version,
    "settings": Settings,
}
READING_FLAGS = {f"--{name.replace('_', '-')}" for name in ReadOptions.__annotations__}


def of_callable(line, function):
    """A line for each argument, so that a new one only adds a line."""
    name = line.rpartition(".")[2]
    yield line, {name}
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(given):
        position = f"{place}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        words = {name} if each.kind is each.VAR_KEYWORD else {name, each.name}
        yield f"{line}({position}{each.replace(annotation=each.empty)})", words


def of_class(kind):
    for name in dir(kind):
        owner = next(each for each in kind.__mro__ if name in vars(each))
        if not owner.__module__.startswith("linkwise") or re.fullmatch("_.*|set_.*_request", name):
            continue
        if isinstance(vars(owner)[name], property):
            yield f"{kind.__name__}.{name}", {name}
        elif callable(getattr(kind, name)):
            yield from of_callable(f"{kind.__name__}.{name}", getattr(kind, name))


def of_command(line, command):
    words, flags, positions = line.split(), set(), []
    name = words[1] if words[1:] else line  # the docs give flags once for all its actions
    for action in command._actions:
        if isinstance(action, _SubParsersAction):
            for word, inner in action.choices.items():
                yield from of_command(f"{line} {word}", inner)
        elif action.option_strings:
            flags.update(action.option_strings)
        else:
            positions.append(action.dest.upper())
    yield " ".join([line, *positions]), set(words)
    if flags >= READING_FLAGS:
        yield f"{line} (reading options)", {name}
    for flag in flags - READING_FLAGS - {"-h", "--help"}:
        yield f"{line} {flag}", {name, flag}


def existing_names(home):
    """Each line that could be pinned, with the words by which the docs would show it."""
    for name in ["__version__", *linkwise.__all__]:
        thing = getattr(linkwise, name)
        if name in ("__version__", "LinkwiseError", "Project"):
            yield name, {name}
        else:
            yield from of_callable(name, thing)
        if inspect.isclass(thing):
            yield from of_class(thing)
    yield from of_class(Model)
    for call, record in RECORDS.items():
        for field in fields(record):
            yield f"Project.{call} -> {field.name}", {call, field.name}
    for name in ReadOptions.__annotations__:
        yield f"reading option {name}", {name}
    yield from of_command("linkwise", parser())
    for route in Site(Hosting(home)).routes:
        yield f"route {route.path}", {route.path}


def words_of_each_section():
    """Those in its code and its headings. Its subsections are part of it."""
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        if page.name == "architecture.md":
            continue
        for section in re.split(r"\n(?=## )", page.read_text("utf-8")):
            code = re.findall(r"```.*?```|`.*?`|\n#+ [^\n]*", section, re.DOTALL)
            yield set(re.findall(r"\B/[\w/]+|--[\w-]+|\w+", " ".join(code)))


@pytest.fixture(scope="module")
def is_shown(tmp_path_factory):
    sections, names = list(words_of_each_section()), existing_names(tmp_path_factory.mktemp("home"))
    return {line: any(words <= each for each in sections) for line, words in names}


def test_every_pinned_name_exists_with_its_arguments(is_shown):
    assert PINNED - is_shown.keys() == set()


def test_every_pinned_name_is_shown_in_the_user_docs(is_shown):
    assert {line for line, shown in is_shown.items() if not shown} & PINNED == set()


def test_every_name_that_the_user_docs_show_is_pinned(is_shown):
    assert {line for line, shown in is_shown.items() if shown} - PINNED == set()
