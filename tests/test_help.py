"""`help()` on a public call is enough to use it."""

import inspect
import pydoc
import re

import pytest

import linkwise
from linkwise.core.data.options import ReadOptions
from linkwise.core.project.saved_model import Model

PUBLIC = {name: getattr(linkwise, name) for name in linkwise.__all__} | {"Model": Model}
NOT_CALLED_BY_USERS = ("LinkwiseError", "Model", "Project")


def public_calls():
    for name, thing in PUBLIC.items():
        if name not in NOT_CALLED_BY_USERS:
            yield name, thing
        for method, call in inspect.getmembers(thing, inspect.isroutine):
            module = getattr(call, "__module__", None) or ""
            if not method.startswith("_") and module.startswith("linkwise"):
                yield f"{name}.{method}", call


CALLS = dict(public_calls())


def explained(text, indent):
    return re.findall(rf"^ {{{indent}}}(?:\*\*)?(\w+): \S", text, re.MULTILINE)


@pytest.mark.parametrize("owner", sorted(PUBLIC.keys() - {"LinkwiseError"}))
def test_each_public_call_explains_its_parameters_and_no_others(owner):
    calls = {name: call for name, call in CALLS.items() if name.partition(".")[0] == owner}
    assert calls
    for name, call in calls.items():
        summary, _, rest = inspect.getdoc(call).partition("\n\nArgs:\n")
        section = rest.partition("\n\nReturns:\n")[0]
        parameters = [each for each in inspect.signature(call).parameters if each != "self"]
        assert summary, name
        assert explained(section, 4) == parameters, name
        if "reading" in parameters:
            assert sorted(explained(section, 8)) == sorted(ReadOptions.__annotations__), name


def test_a_calls_own_explanation_replaces_the_shared_one():
    assert "by: The person whose last action it is." in linkwise.Project.undo.__doc__
    assert "by: The name of the person who does this." in linkwise.Project.assign.__doc__


def test_help_on_project_shows_the_calls_that_it_inherits_and_what_they_return():
    page = pydoc.render_doc(linkwise.Project, renderer=pydoc.plaintext)
    assert "assign(self, rows: 'ArrayLike'" in page
    assert "Receipt: A record with the fix's `id`" in page
