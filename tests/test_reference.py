"""The API reference is current, and the docstrings behind it leave nothing out."""

import dataclasses
import inspect
import tomllib

import pytest
import yaml

from scripts import reference
from tests.support import ROOT

THINGS = dict(reference.public_things())


def names(thing, section):
    return {entry.arg_name for entry in reference.described(thing, section)}


def test_the_page_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), reference.__doc__


@pytest.mark.parametrize("name", [name for name in THINGS if not inspect.isclass(THINGS[name])])
def test_a_call_describes_every_argument_and_its_result(name):
    call = THINGS[name]
    assert names(call, "param") == {each.name for each in reference.parameters_of(call)}
    if inspect.signature(call).return_annotation is not None and "." not in name:
        assert reference.docstring_of(call).returns


@pytest.mark.parametrize("name", [name for name in THINGS if inspect.isclass(THINGS[name])])
def test_a_class_describes_its_fields_or_its_arguments(name):
    kind = THINGS[name]
    if dataclasses.is_dataclass(kind):
        fields = {field.name for field in dataclasses.fields(kind) if field.name[0] != "_"}
        assert fields <= names(kind, "attribute")
    elif names(kind, "param"):
        assert names(kind, "param") == {each.name for each in reference.parameters_of(kind)}
    else:
        assert set(getattr(kind, "_fields", ())) <= names(kind, "attribute")
        assert reference.docstring_of(kind).description


def test_the_citation_is_of_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])
