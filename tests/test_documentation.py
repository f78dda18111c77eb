"""Every example in the README and docs/ runs, and every link between pages leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from ensemble_tagger.cli.main import app
from ensemble_tagger.model.options import option_types
from ensemble_tagger.model.registry import find_tagger, tagger_names

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def as_python(kind, text):
    """A block as Python. Of a shell block, the lines that run our command; the others install it."""
    if kind == "sh":
        lines = (line for line in text.replace("\\\n", "").splitlines() if "ensemble-tagger " in line)
        return "".join(f"__import__('subprocess').run({line!r}, shell=True, check=True)\n" for line in lines)
    return text if kind == "python" else ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, needs):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    script = "".join(as_python(*block) for block in BLOCK.findall(page.read_text(encoding="utf-8")))
    if "import spacy" in script:
        needs("spacy")
    (tmp_path / "page.py").write_text(script, encoding="utf-8")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=environment,
        input="",
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_every_command_backend_and_option_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    kinds = [kind for kind in map(find_tagger, tagger_names()) if isinstance(kind, type)]
    names = [*typer.main.get_command(app).commands, *tagger_names()]
    names += [
        option
        for kind in kinds
        if kind.__module__.startswith("ensemble_tagger.")
        for option in option_types(kind)
    ]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []
