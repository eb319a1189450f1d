"""Write README.md and its picture from nbs/index.ipynb."""

import base64
import re

import nbformat
from notebooks import ROOT

PICTURE = "nbs/index.png"


def readme() -> dict[str, bytes]:
    """The contents of the README and of its picture, by path."""
    parts, files = ["<!-- Written by scripts/readme.py from nbs/index.ipynb. -->"], {}
    for cell in nbformat.read(ROOT / "nbs" / "index.ipynb", as_version=4).cells:
        if cell.cell_type == "markdown":
            parts.append(re.sub(r"\]\((?!https?:)", "](nbs/", cell.source))
            continue
        if not cell.source.startswith("#| echo: false"):
            parts.append(f"```python\n{cell.source}\n```")
        for output in cell.outputs:
            if "image/png" in output.data:
                files[PICTURE] = base64.b64decode(output.data["image/png"])
                parts.append(f"![Three linear rules, and their errors on the frontier]({PICTURE})")
            else:
                parts.append(f"```text\n{output.data['text/plain']}\n```")
    return {"README.md": "\n\n".join(parts).encode() + b"\n", **files}


if __name__ == "__main__":
    for name, content in readme().items():
        (ROOT / name).write_bytes(content)
