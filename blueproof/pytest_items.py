"""What the pytest plugin collects from a `.proof` file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from blueproof.checking import Section, sections
from blueproof.inputs import UnreadableFile, read_input
from blueproof.options import Options
from blueproof.recording import statement_error
from blueproof.results import StatementError
from blueproof.terminal import Row, Terminal


class ProofFile(pytest.File):
    def options(self) -> Options:
        names = ("digits", "seed", "timeout", "require_proof")
        chosen = {name: self.config.getoption(f"blueproof_{name}", None) for name in names}
        return Options(**{name: value for name, value in chosen.items() if value is not None})

    def collect(self) -> Iterator[pytest.Item]:
        try:
            options, script = self.options(), read_input(self.path)
        except (UnreadableFile, ValueError) as error:
            raise self.CollectError(str(error)) from error
        for bad in map(statement_error, script.errors):
            yield BadStatement.from_parent(self, name=f"line-{bad.line}", line=bad.line, error=bad)
        taken: set[str] = set()
        for claims in sections(script):
            section = Section(claims, options)
            for position, claim in enumerate(claims):
                line = claim.span.line
                name = claim.label if claim.label and claim.label not in taken else f"line-{line}"
                taken.add(name)
                yield ClaimItem.from_parent(self, name=name, line=line, section=section, position=position)


class _Item(pytest.Item):
    def __init__(self, *, line: int, **rest: Any) -> None:
        super().__init__(**rest)
        self.line = line

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"[proof] {self.name}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """The diagnostic alone: a Python traceback says nothing of a derivation."""
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)


class ClaimItem(_Item):
    def __init__(self, *, section: Section, position: int, **rest: Any) -> None:
        super().__init__(**rest)
        self.section = section
        self.position = position

    def runtest(self) -> None:
        result = self.section.result(self.position)
        self.blueproof_row = Row.of(result)
        if not result.ok:
            pytest.fail(Terminal().diagnostic(result))
        if result.verdict == "skipped":
            pytest.skip(result.message)


class BadStatement(_Item):
    def __init__(self, *, error: StatementError, **rest: Any) -> None:
        super().__init__(**rest)
        self.error = error

    def runtest(self) -> None:
        pytest.fail(Terminal().pointer(self.error.excerpt, "invalid", self.error.message))
