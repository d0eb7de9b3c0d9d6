"""What the pytest plugin collects from a `.proof` file or a document."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from blueproof.checking import Section, sections
from blueproof.inputs import Reading, UnreadableFile, read_input, read_inputs
from blueproof.options import Options
from blueproof.recording import statement_error
from blueproof.results import StatementError
from blueproof.terminal import Row, Terminal
from derivations.syntax.claims import Claim, Script
from derivations.syntax.source import InputError


class ProofFile(pytest.File):
    def options(self) -> Options:
        names = ("digits", "seed", "timeout", "require_proof")
        chosen = {name: self.config.getoption(f"blueproof_{name}", None) for name in names}
        return Options(**{name: value for name, value in chosen.items() if value is not None})

    def scripts(self) -> list[Script]:
        return [read_input(self.path)]

    def collect(self) -> Iterator[pytest.Item]:
        try:
            options, scripts = self.options(), self.scripts()
        except (UnreadableFile, ValueError) as error:
            raise self.CollectError(str(error)) from error
        for bad in (statement_error(error) for script in scripts for error in script.errors):
            yield BadStatement.from_parent(self, name=f"line-{bad.line}", line=bad.line, error=bad)
        taken: set[str] = set()
        for claims in (claims for script in scripts[-1:] for claims in sections(script)):
            section = Section(claims, options)
            for position, claim in enumerate(claims):
                if _asserts_nothing(claim):
                    continue
                line = claim.span.line
                name = claim.label if claim.label and claim.label not in taken else f"line-{line}"
                name = f"cell-{claim.span.source.cell}-{name}" if claim.span.source.cell else name
                name += f"-{claim.span.column}" * (name in taken)
                taken.add(name)
                yield ClaimItem.from_parent(self, name=name, line=line, section=section, position=position)


class DocumentFile(ProofFile):
    def __init__(self, *, is_named: bool, **rest: Any) -> None:
        super().__init__(**rest)
        self.is_named = is_named

    def scripts(self) -> list[Script]:
        """Those of its declarations, and then its own."""
        given, root = (self.config.getini(f"blueproof_{name}") for name in ("given", "root"))
        base = self.config.rootpath
        reading = Reading(self.config.getini("blueproof_macros"), base / root if root else None)
        scripts = read_inputs([self.path], base / given if given else None, reading)
        # What looked like a comment may have been in a block of code.
        return scripts if self.is_named or getattr(scripts[-1], "has_comments", False) else []


def _asserts_nothing(claim: Claim) -> bool:
    """As a document's definition."""
    goals: list[object] = [step.goal for step in claim.steps] or [claim.error]
    return all(isinstance(goal, InputError) and goal.fault == "unclaimed" for goal in goals)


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
