"""Holds docs/parameters.md to its script, and the script to the compiled library."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from programs import BIN, run

SOURCE = Path(__file__).parents[2]
TOOLS = SOURCE / "ake/tools"
WIDTH_TOLERANCE = 0.006  # over four standard errors of print_sets's measurement


def output(*argv):
    result = run(argv)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def table_lines(text):
    return [line for line in text.splitlines() if line.startswith("|")]


def doc_agrees(tools):
    printed = table_lines(output(sys.executable, tools / "parameters.py"))
    return printed == table_lines((SOURCE / "docs/parameters.md").read_text())


def differences(tools):
    """(set, constant) wherever the script in `tools` and the library disagree."""
    derived = json.loads(output(sys.executable, tools / "parameters.py", "--json"))
    compiled = map(json.loads, output(BIN.parent / "tests/print_sets").splitlines())
    found = set()
    for script, library in zip(derived, compiled, strict=True):
        script["widths"] = pytest.approx(script["widths"], rel=WIDTH_TOLERANCE)
        found |= {(script["name"], k) for k in script | library if script[k] != library[k]}
    return found


def test_doc_has_the_tables_that_the_script_prints():
    assert doc_agrees(TOOLS), "paste in the output of ake/tools/parameters.py"


def test_script_derives_the_compiled_constants():
    assert differences(TOOLS) == set()


def test_changed_choices_are_noticed(tmp_path):
    tools = shutil.copytree(TOOLS, tmp_path / "tools", ignore=shutil.ignore_patterns("__pycache__"))
    sets = tools / "estimates/sets.py"
    sets.write_text(sets.read_text().replace("mu=37", "mu=38").replace("4096, 81", "4096, 80"))
    assert not doc_agrees(tools)
    in_ring = {"q_bits", "q", "psi", "strength", "public_key", "offer", "reply"}
    assert differences(tools) == {
        *(("ake2048", constant) for constant in ("mu", "L", "widths")),
        *(("paper-6", constant) for constant in in_ring),
    }
