"""Rules for the package's source that no linter checks."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from notebooks import ROOT, all_notebooks

MODULES = sorted((ROOT / "linclass").rglob("*.py"))
SMALL = 1e-3  # a literal as small as this, or as near to 1, is a tolerance
HAVE_DEFAULT_TOLERANCES = {"isclose", "allclose"}


def is_tolerance(node):
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in HAVE_DEFAULT_TOLERANCES:
        return not node.keywords
    is_float = isinstance(node, ast.Constant) and isinstance(node.value, float)
    return is_float and (0 < node.value <= SMALL or 0 < abs(1 - node.value) < SMALL)


def bare_tolerances(source):
    """The lines on which a tolerance stands, other than to define a constant."""
    code = [
        node for node in ast.parse(source).body if not isinstance(node, ast.Assign | ast.AnnAssign)
    ]
    return sorted({node.lineno for part in code for node in ast.walk(part) if is_tolerance(node)})


def test_every_tolerance_has_a_name():
    found = {path: bare_tolerances(path.read_text(encoding="utf-8")) for path in MODULES}
    assert [f"{path.relative_to(ROOT)}:{line}" for path in found for line in found[path]] == []


def test_a_bare_tolerance_is_noticed():
    source = (
        "TIE = 1e-9\nif x < 1e-9: pass\nif x > 0.9999: pass\nnp.isclose(x, 1)\nf(TIE, 0.5, 1.0)"
    )
    assert bare_tolerances(source) == [2, 3, 4]


LAYERS = [
    "storage",
    "inputs",
    "drawing",
    "estimation",
    "two_normals",
    "many_normals",
    "classifier.steps",
    "classifier",
    "casework",
    "reporting",
    "datasets",
    "explore",
    "teaching",
    "storage.migrations",  # loaded only for an old pickle, and may rebuild anything
]


def name_of(path):
    return ".".join(path.relative_to(ROOT / "linclass").with_suffix("").parts)


def layer_of(module):
    """The place in LAYERS; `linclass` itself gathers the names of all but the last three."""
    found = [layer for layer in LAYERS if f"{module}.".startswith(f"{layer}.")]
    return LAYERS.index(max(found, key=len, default="datasets"))


def imports_of(path):
    """The package's modules that this one imports, at its top or in a function."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    source = re.sub(r"if TYPE_CHECKING:\n(    .*\n)+", "", path.read_text(encoding="utf-8"))
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            inner = [f"{origin}.{alias.name}" for alias in node.names]
            names = [n for n in inner if (ROOT / f"{n.replace('.', '/')}.py").exists()] or [origin]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (n.partition(".")[2] for n in names if n.partition(".")[0] == "linclass")


GRAPH = {name_of(path): set(imports_of(path)) for path in MODULES if path.parent.name != "linclass"}


def test_every_folder_has_a_layer_and_imports_none_above_it():
    assert {name.partition(".")[0] for name in GRAPH} <= set(LAYERS)
    upward = [(a, b) for a, used in GRAPH.items() for b in used if layer_of(b) > layer_of(a)]
    assert upward == []


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter(GRAPH).static_order())) >= len(GRAPH)


def appendices():
    """Each exported notebook outside the book, with its module."""
    for path in all_notebooks():
        found = re.search(r"#\| default_exp ([\w.]+)", path.read_text(encoding="utf-8"))
        if found and path.parent.name not in ("book", "nbs"):
            yield path.relative_to(ROOT / "nbs"), found[1]


def test_an_appendix_is_named_as_its_module_and_numbered_after_those_it_uses():
    places = {}
    for path, module in appendices():
        number, _, name = path.stem.partition("_")
        assert ".".join([*path.parent.parts, name]) == module.replace("__init__", "package")
        places[module] = path.parent, int(number)
    assert len(set(places.values())) == len(places)
    for module, (folder, number) in places.items():
        neighbours = (places[used] for used in GRAPH[module] if used in places)
        assert all(other < number for where, other in neighbours if where == folder), module
