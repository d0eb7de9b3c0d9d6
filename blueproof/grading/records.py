"""The record of a grading. It is plain data, so it crosses processes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, get_args

from blueproof.results import ClaimResult

Result = Literal["correct", "wrong", "incomplete", "missing", "review"]
RESULTS: tuple[Result, ...] = get_args(Result)
Status = Literal["accepted", "wrong", "leap", "review", "ignored"]


@dataclass(frozen=True)
class Remark:
    """What became of one step. `latex` is empty for a step that was not read."""

    line: int
    status: Status
    message: str = ""
    text: str = ""
    latex: str = ""
    cell: int | None = None  # of a notebook, where `line` counts within it


@dataclass(frozen=True)
class Grade:
    """One submission's result on one claim. A false step comes with the `diagnosis` that `check` gives."""

    submission: str
    claim: str
    result: Result
    line: int | None = None
    message: str = ""
    steps: list[Remark] = field(default_factory=list, repr=False)
    diagnosis: ClaimResult | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Gradebook:
    """The grades are in the order of the submissions, and for each in the order of the claims."""

    grades: list[Grade]
    statements: dict[str, str] = field(default_factory=dict, repr=False)  # each claim in LaTeX, by label

    @property
    def by_submission(self) -> dict[str, list[Grade]]:
        found: dict[str, list[Grade]] = {}
        for each in self.grades:
            found.setdefault(each.submission, []).append(each)
        return found
