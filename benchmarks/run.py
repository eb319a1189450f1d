"""Run the benchmarks and print their tables.

    python benchmarks/run.py [--write] [NAME ...]

A NAME is a module, such as two_normals, or one table, such as nearest.speed. With --write, each
table replaces the cell of a page in nbs/measurements/ that starts with its name in a comment.
"""

import argparse
import numbers
from importlib import import_module
from pathlib import Path

import nbformat
from tasks import NoData
from threadpoolctl import threadpool_limits
from tqdm import tqdm

HERE = Path(__file__).resolve().parent
PAGES = sorted((HERE.parent / "nbs" / "measurements").glob("*.ipynb"))
MODULES = sorted({path.stem for path in HERE.glob("*.py")} - {"problems", "run", "tasks", "timing"})


def shown(value):
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Integral) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 1 else f"{value + 0:.2g}"


def markdown(title, rows):
    header, *body = ("| " + " | ".join(map(shown, row)) + " |" for row in rows)
    return "\n".join([f"**{title}**\n", header, "|:--" + "|--:" * (len(rows[0]) - 1) + "|", *body])


def write(name, text):
    pages, marker = {path: nbformat.read(path, as_version=4) for path in PAGES}, f"<!-- {name} -->"
    ((path, cell),) = (
        (path, cell)
        for path, page in pages.items()
        for cell in page.cells
        if cell.source.startswith(marker)
    )
    cell.source = f"{marker}\n\n{text}"
    nbformat.write(pages[path], path)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=MODULES)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    tables = {
        f"{name}.{table.__name__}": table
        for name in MODULES
        if any(given.partition(".")[0] == name for given in options.names)
        for table in import_module(name).TABLES
    }
    chosen = [name for name in tables if {name, name.partition(".")[0]} & set(options.names)]
    if not chosen:
        parser.error(f"choose from {', '.join(tables or MODULES)}")
    for number, name in enumerate(chosen, 1):
        try:
            with threadpool_limits(1):
                rows = list(tqdm(tables[name](), f"{number}/{len(chosen)} {name}", unit=" rows"))
        except NoData as reason:
            print(f"Skipped {name}: {reason}.\n")
            continue
        text = markdown(tables[name].__doc__, rows)
        print(text, end="\n\n", flush=True)
        if options.write:
            write(name, text)


if __name__ == "__main__":
    main()
