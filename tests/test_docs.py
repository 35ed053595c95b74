"""Run every example in the manual and in the docstrings."""

import doctest
import importlib
import inspect
import pkgutil
import re
import shlex
import shutil

import pytest

import fastmaze
from tests.commands import ROOT, output_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.M | re.S)
MODULES = [
    m.name for m in pkgutil.walk_packages(fastmaze.__path__, "fastmaze.") if "__" not in m.name
]


def run_console(block):
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
        program, *arguments = shlex.split(command)
        _, out, err = output_of(*["-m", program] * (program != "python"), *arguments)
        assert doctest.OutputChecker().check_output(expected, out + err, doctest.ELLIPSIS), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_in_the_manual(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, block in BLOCK.findall(text):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        else:
            run_console(block)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()


def test_examples_in_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


def test_the_manual_covers_every_public_name():
    manual = (ROOT / "docs" / "interface.md").read_text(encoding="utf-8")
    assert [name for name in fastmaze.__all__ if f"`{name}" not in manual] == []
    assert all(getattr(fastmaze, name).__doc__ for name in fastmaze.__all__)


def test_every_public_call_shows_its_signature():
    calls = filter(inspect.isfunction, (getattr(fastmaze, name) for name in fastmaze.__all__))
    signatures = {call.__name__: inspect.signature(call) for call in calls}
    assert "start" in signatures["solve_files"].parameters
