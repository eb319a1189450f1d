"""The API reference, as Markdown, from the package's signatures and docstrings."""

import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import linclass as lc

SUBJECTS = {
    "Known parameters": [
        "NormalPair",
        "LinearRule",
        "QuadraticRule",
        "Frontier",
        "Comparison",
        "AccuracyError",
    ],
    "The nearest population": ["nearest_population", "NearestResult", "Moments"],
    "The classifier": ["AndersonBahadurClassifier", "report", "Report"],
    "Explorers": [f"explore.{name}" for name in lc.explore.__all__],
    "Data": ["datasets.load_skulls"],
}
MADE_BY_USERS = {"NormalPair", "Moments", "AndersonBahadurClassifier"}


def _call(name: str, function: Any) -> str:
    """The call, without annotations."""
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    call = textwrap.fill(f"{name}{inspect.Signature(bare)}", 90, subsequent_indent="    ")
    return f"```python\n{call}\n```"


def _entry(name: str) -> Iterator[str]:
    item: Any = lc
    for part in name.split("."):
        item = getattr(item, part)
    yield f"### {name}"
    if not inspect.isclass(item) or name in MADE_BY_USERS:
        yield _call(f"lc.{name}", item)
    yield inspect.getdoc(item) or ""
    module = inspect.getsource(sys.modules[item.__module__])
    yield "[Source and explanation]({})".format(
        *re.findall(r"File to edit: \S*nbs/(\S+ipynb)", module)
    )
    if not inspect.isclass(item):
        return
    if fields := [
        f"`{field}`" for field in getattr(item, "__dataclass_fields__", ()) if field[0] != "_"
    ]:
        yield f"Attributes: {', '.join(fields)}."
    for member, value in vars(item).items():
        if (
            member[0] == "_"
            or member.startswith("set_")
            or member in getattr(item, "__dataclass_fields__", ())
        ):
            continue
        yield f"#### {name}.{member}"
        if not isinstance(value, property | cached_property):
            value = getattr(item, member)
            yield _call(member, value)
        yield inspect.getdoc(value) or ""


def reference() -> str:
    """The whole page."""
    parts = ['---\ntitle: "API reference"\n---']
    for subject, names in SUBJECTS.items():
        parts += [f"## {subject}", *(part for name in names for part in _entry(name))]
    return "\n\n".join(parts) + "\n"
