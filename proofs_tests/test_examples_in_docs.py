"""Every example in a docstring, in the README and under docs/ runs.

In Markdown, a `proof` block must pass, unless it is given a file name (```proof hw.proof). Then it is saved
for the `console` blocks of its page, whose commands must print what is shown. `pycon` blocks are doctests.
"""

import doctest
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

import blueproof
from blueproof.cli import main

ROOT = Path(__file__).parent.parent
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("blueproof", "derivations", "numeric")
    for path in sorted((ROOT / package).rglob("*.py"))
    if ">>>" in path.read_text(encoding="utf-8")
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+) *(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ blueproof (.*)\n((?:[^$].*\n|\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    assert doctest.testmod(import_module(name), optionflags=FLAGS).failed == 0


def without_draws(output):
    """Another rounding error, or another true counterexample, is not worth a failed test."""
    return re.sub(r"\b\de-\d\d+\b|(?<=fails for ).*|(?<=counterexample:\n)(    .*\n)+", "drawn\n", output)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for language, file_name, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file_name:
            Path(file_name).write_text(body, encoding="utf-8")
        elif language == "proof":
            report = blueproof.check(body)
            assert report.ok, str(report)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(body, {}, page.name, str(page), 0)
            assert doctest.DocTestRunner(optionflags=FLAGS).run(example).failed == 0
        elif language == "console":
            for arguments, shown in COMMAND.findall(body):
                main(shlex.split(arguments))
                printed = "".join(capsys.readouterr())
                outputs = map(without_draws, (shown, printed))
                assert doctest.OutputChecker().check_output(*outputs, FLAGS), printed
