"""Build the site in _docs/ from the notebooks and their saved outputs. Needs Quarto and npm."""

import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from notebooks import ROOT, all_notebooks
from reference import reference

WORK, SITE = ROOT / "_proc", ROOT / "_docs"
KATEX = "katex@0.16.22"


def tool(name: str) -> str:
    return shutil.which(name) or sys.exit(f"The site needs {name}, which is not on the PATH.")


def prepare(path: Path) -> None:
    """Copy a notebook, with nbdev's directives turned into Quarto's."""
    notebook = nbformat.read(path, as_version=4)
    title, summary = re.findall(r"(?m)^[#>] (.*)", notebook.cells[0].source)
    heading = json.dumps({"title": title, "subtitle": summary})  # JSON is YAML
    cells = [nbformat.v4.new_raw_cell(f"---\n{heading}\n---")]
    for cell in notebook.cells[1:]:
        directive, _, rest = cell.source.partition("\n")
        if directive.startswith("#| default_exp"):
            continue
        if directive == "#| exports":
            cell.source = rest
        elif directive == "#| export":
            names = ", ".join(re.findall(r"(?m)^(?:def|class) (\w+)", rest)) or "imports"
            cell.source = f'#| code-fold: true\n#| code-summary: "Code: {names}"\n{rest}'
        elif cell.metadata.pop("jupyter", {}).get("source_hidden"):
            continue  # an exercise's checker needs a kernel
        for output in cell.get(
            "outputs", []
        ):  # for HTML output, Quarto would add scripts from a CDN
            if table := output.get("data", {}).get("text/html"):
                output.data = {"text/markdown": f"```{{=html}}\n{table}\n```"}
        cells.append(cell)
    notebook.cells = cells
    target = WORK / path.relative_to(ROOT / "nbs")
    target.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, target)


def add_katex() -> None:
    """Put KaTeX beside the pages, so that mathematics needs no network."""
    command = [
        tool("npm"),
        "install",
        "--silent",
        "--ignore-scripts",
        "--prefix",
        WORK / "_npm",
        KATEX,
    ]
    subprocess.run(command, check=True)
    package = WORK / "_npm" / "node_modules" / "katex"
    shutil.copytree(package / "dist" / "fonts", SITE / "katex" / "fonts")
    for name in ("dist/katex.min.js", "dist/katex.min.css", "LICENSE"):
        shutil.copy(package / name, SITE / "katex")


class Page(HTMLParser):
    """The anchors of one page, and the addresses that it links to or loads."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str | None] = {""}
        self.addresses: list[tuple[str, str]] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.anchors.add(dict(attrs).get("id"))
        self.addresses += [(tag, value) for key, value in attrs if key in ("href", "src") and value]


def faults(site: Path) -> list[str]:
    """Broken links, and anything that a page would load from the network."""
    pages, found = {path.resolve(): Page(path) for path in site.rglob("*.html")}, []
    for path, page in pages.items():
        for tag, address in page.addresses:
            url = urlsplit(address)
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if url.scheme or url.netloc:
                sound = tag == "a" or url.scheme == "data"
            elif target in pages:
                sound = unquote(url.fragment) in pages[target].anchors
            else:
                sound = target.exists() and target.suffix != ".ipynb"
            found += [] if sound else [f"{path.relative_to(site.resolve())}: {address}"]
    return found


def build() -> None:
    quarto = tool("quarto")
    for folder in (WORK, SITE):
        shutil.rmtree(folder, ignore_errors=True)
    WORK.mkdir()
    for path in all_notebooks():
        prepare(path)
    for name in ("_quarto.yml", "styles.css"):
        shutil.copy(ROOT / "nbs" / name, WORK)
    (WORK / "reference.qmd").write_text(reference(), encoding="utf-8")
    subprocess.run([quarto, "render", WORK], check=True)
    shutil.move(WORK / "_site", SITE)
    add_katex()
    if found := faults(SITE):
        sys.exit("Broken or remote links:\n" + "\n".join(found))
    print(f"The site is in {SITE}")


if __name__ == "__main__":
    build()
