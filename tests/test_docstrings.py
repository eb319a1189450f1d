"""Every public name says what it takes and gives, with an example that runs."""

import dataclasses
import doctest
import inspect
import subprocess
import sys

import pytest
from examples import failures
from notebooks import ROOT
from reference import entries, sections

PUBLIC = {entry.name: entry for entry in entries()}
PROPERTIES = {name for name, entry in PUBLIC.items() if entry.is_member and not entry.call}


def described(fields):
    """The names that a section describes."""
    return {n.strip("* ") for field in fields if field.description for n in field.name.split(",")}


def omissions(item, is_called=True):
    """What the docstring of a function or class lacks."""
    parts = sections(item)
    if is_called:
        taken = {name for name in inspect.signature(item).parameters if name[0] != "_"}
        taken -= {"self", "cls"}
        yield from sorted(taken ^ described(parts.get("Parameters", [])))
    if dataclasses.is_dataclass(item) or hasattr(item, "_fields"):
        held = inspect.get_annotations(item)  # its own fields: a base class describes the rest
        listed = described(parts.get("Attributes", [])) | described(parts.get("Parameters", []))
        yield from (name for name in held if name[0] != "_" and name not in listed)
    returns = inspect.isfunction(item) and item.__annotations__.get("return", "") is not None
    if returns and not parts.get("Returns"):
        yield "Returns"
    code = "\n\n".join(text for _, text in parts.get("Examples", []))
    examples = doctest.DocTestParser().get_examples(code)
    start = "from linclass" if ".teaching." in item.__module__ else "import linclass as lc"
    if not any(example.source.startswith(start) for example in examples[:-1]):
        yield "Examples"
    skips = any(doctest.SKIP in example.options for example in examples)
    if skips and not item.__name__.endswith("_frame"):  # those need pandas, and run below
        yield "an example that is not skipped"


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - PROPERTIES))
def test_the_docstring_is_whole(name):
    assert list(omissions(PUBLIC[name].item, bool(PUBLIC[name].call))) == []


def test_every_property_is_described():
    assert [name for name in sorted(PROPERTIES) if not PUBLIC[name].item.__doc__] == []


def test_the_examples_run_without_the_extras():
    done = subprocess.run([sys.executable, ROOT / "scripts" / "examples.py"], capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("name", [name for name in PUBLIC if name.endswith("_frame")])
def test_the_examples_that_need_pandas_run_with_it(name):
    assert not failures(name, PUBLIC[name].item, skipped_too=True)


def test_a_poor_docstring_is_noticed():
    def double(x, exact=True) -> int:
        """Twice a number.

        Parameters
        ----------
        x, renamed : int
            The number.

        Examples
        --------
        >>> 2 * x
        """

    assert list(omissions(double)) == ["exact", "renamed", "Returns", "Examples"]
    assert failures("double", double) == 1
