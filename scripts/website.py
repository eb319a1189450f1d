"""What `nbdev-docs` has Quarto do before and after it renders the site.

Both steps work inside _proc/. nbdev replaces _docs/ only once they have succeeded.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import reference
import yaml
from notebooks import ROOT, all_notebooks
from site_frames import record_all
from site_pages import page

from linclass.teaching.classroom import for_students

NBS, WORK = ROOT / "nbs", ROOT / "_proc"
FRAMES = WORK / ".frames"
KATEX = "katex@0.16.22"
TERMINAL = "CON" if os.name == "nt" else "/dev/tty"
COUNTS = WORK / ".progress"  # for nbs/assets/progress.lua
MENU = """for (const [name, items] of Object.entries(%s)) {
  const list = document.getElementById(name);
  const root = document.currentScript.dataset.root;
  if (!list.children.length) list.innerHTML = items.replaceAll('href="', `href="${root}`);
}
"""


def tell(message: str) -> None:
    """Write on the terminal, if there is one. nbdev-docs hides what Quarto and its hooks print."""
    with suppress(OSError), open(TERMINAL, "w", encoding="utf-8") as terminal:
        print(message, file=terminal)


def fetch_katex() -> None:
    """Fetch KaTeX for the site to carry, so that its readers need no network."""
    npm = shutil.which("npm") or sys.exit("The site needs npm, which is not on the PATH.")
    options = ["--silent", "--ignore-scripts", "--prefer-offline", "--prefix", WORK / ".npm"]
    subprocess.run([npm, "install", *options, KATEX], check=True)


def prepare() -> None:
    """Write the pages for Quarto to render."""
    fetch_katex()
    record_all(all_notebooks(), FRAMES, tell)
    for path in all_notebooks():
        place = path.relative_to(NBS)
        nbformat.write(page(nbformat.read(path, as_version=4), place, FRAMES), WORK / place)
        os.utime(WORK / place, (0, 0))  # stale, so that nbdev-readme makes its own copy
    (WORK / "reference").mkdir(exist_ok=True)
    for name, text in reference.pages().items():
        (WORK / "reference" / f"{name}.qmd").write_text(text, encoding="utf-8")
    COUNTS.write_text(f"0 {len(all_notebooks()) + len(reference.SUBJECTS)} {TERMINAL}")


def _by_number(result: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A chapter's theorem under its number, and under its paper's. An exact title is found first."""
    heading = re.match(r"(\w+ \d+\.\d+): ", result["section"])
    if not (heading and result["href"].startswith("book/")):
        yield result
        return
    yield result | {"title": heading[1]}
    statement = rf"{re.escape(heading[1])} \(([^()]+['’]s (\w+(?: \d+)?))\)"
    if paper := re.search(statement, result["text"]):
        yield result | {"objectID": paper[1], "title": paper[2], "section": paper[1]}


def improve_search(index: Path) -> None:
    """Give each name and each theorem its own search result. Quarto indexes only top headings."""
    found = json.loads(index.read_text(encoding="utf-8"))
    others = [result for result in found if not result["href"].startswith("reference/")]
    numbered = [named for result in others for named in _by_number(result)]
    index.write_text(json.dumps([*reference.search_results(), *numbered]), encoding="utf-8")


def share_the_menu(site: Path) -> None:
    """Move the sidebar's closed lists, which are half of most pages, into one script.

    Only a script can open them, so a reader with none loses nothing.
    """
    closed = re.compile(
        r'(?s)(<ul id="(quarto-sidebar-section-\d+)" [^>]*depth\d ?">)((?:(?!<ul).)*?)</ul>'
    )
    lists = {}
    for path in site.rglob("*.html"):
        text = path.read_text(encoding="utf-8")
        root = "../" * (len(path.relative_to(site).parts) - 1) or "./"
        for _, name, items in closed.findall(text):
            lists[name] = " ".join(items.replace(f'href="{root}', 'href="').split())
        script = f'<script src="{root}menu.js" data-root="{root}"></script></body>'
        path.write_text(closed.sub(r"\1</ul>", text).replace("</body>", script), encoding="utf-8")
    (site / "menu.js").write_text(MENU % json.dumps(lists), encoding="utf-8")


def finish() -> None:
    """Add to the rendered pages what they load, and what they offer for download."""
    site = Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"])
    katex = WORK / ".npm" / "node_modules" / "katex"
    shutil.copytree(katex / "dist" / "fonts", site / "katex" / "fonts")
    for name in ("dist/katex.min.js", "dist/katex.min.css", "LICENSE"):
        shutil.copy(katex / name, site / "katex")
    shutil.copytree(FRAMES, site / "frames", ignore=shutil.ignore_patterns("*.json"))
    for path in all_notebooks():
        copy = site / "notebooks" / path.relative_to(NBS)
        copy.parent.mkdir(parents=True, exist_ok=True)
        notebook = path.read_bytes()
        notebook = for_students(notebook) if path.parent.name == "lessons" else notebook
        copy.write_text(json.dumps(json.loads(notebook)))  # without its indentation
    improve_search(site / "search.json")
    share_the_menu(site)
    COUNTS.unlink()


def is_whole_site() -> bool:
    """Whether Quarto is rendering the site. For the README, nbdev takes away the sidebar."""
    settings = yaml.safe_load((WORK / "_quarto.yml").read_text(encoding="utf-8"))
    return "sidebar" in settings["website"] and "QUARTO_PROJECT_RENDER_ALL" in os.environ


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("To build the site, run nbdev-docs.")
    if is_whole_site():
        {"prepare": prepare, "finish": finish}[sys.argv[1]]()
