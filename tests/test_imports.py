import ast
import graphlib

import pytest


def test_no_files_import_each_other_in_a_circle(root):
    files = {
        ".".join(path.relative_to(root).with_suffix("").parts): path
        for path in (root / "ensemble_tagger").rglob("*.py")
    }

    def imported(path):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from [node.module, *(f"{node.module}.{name.name}" for name in node.names)]

    try:
        graphlib.TopologicalSorter(
            {name: files.keys() & imported(path) for name, path in files.items()}
        ).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" -> ".join(error.args[1]))
