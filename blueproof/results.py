"""The one record of a check. The terminal, JSON and pytest all render it.

It is plain data, so it crosses processes, and its attributes are the keys of the JSON.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    from derivations.certificates.saving import Saved
    from derivations.syntax.claims import Script

# From worst to best. A chain with a skipped step has not been shown to hold, so it is `skipped` too.
Verdict = Literal["invalid", "refuted", "undecided", "skipped", "tested", "proved"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
HOLDING: tuple[Verdict, ...] = ("tested", "proved")
FAILING: tuple[Verdict, ...] = ("invalid", "refuted")

Rows = list[list[str]]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=VERDICTS.index)


@dataclass(frozen=True)
class Excerpt:
    """A place in the author's text. `text[start:end]` is to be underlined, and `note` says why."""

    file: str
    line: int
    column: int
    text: str
    start: int
    end: int
    note: str = ""
    cell: int | None = None  # of a notebook, where `line` counts within it


@dataclass(frozen=True)
class Side:
    """An expression at a counterexample. Its value is None where it is undefined."""

    text: str
    value: Rows | None


@dataclass(frozen=True)
class Counterexample:
    sizes: dict[str, int]
    values: dict[str, Rows]
    distributions: dict[str, str] = field(default_factory=dict)
    outcome: dict[str, Rows] = field(default_factory=dict)  # of the random names, where the sides are random
    sides: list[Side] = field(default_factory=list)
    relevant: list[str] = field(default_factory=list)  # the names that those sides mention


@dataclass(frozen=True)
class Suggestion:
    """`text` is in the `.proof` language. `written` is an edited side in its author's own notation."""

    kind: Literal["edit", "edit-left", "relation", "assume", "declare"]
    text: str
    written: str = ""
    edit: str = ""  # what kind of change it is, such as "add a transpose"
    line: int | None = None  # of the step that it changes


@dataclass(frozen=True)
class Factor:
    text: str
    shape: str


@dataclass(frozen=True)
class Numeric:
    """Every step held on at least `instances` instances. `method` names the check."""

    library: str
    digits: int | None
    instances: int
    max_residual: str | None
    method: str = ""
    searched: int = 0  # the fewest instances on which the wide search tried a step that has no proof


@dataclass(frozen=True)
class StepResult:
    """`conditions` are what this step takes for granted beyond those of its claim."""

    line: int
    verdict: Verdict
    text: str = ""
    reason: str = ""
    message: str = ""
    conditions: list[str] = field(default_factory=list)
    excerpt: Excerpt | None = None
    is_question: bool = False  # it fails under declarations that were guessed


@dataclass(frozen=True)
class ClaimResult:
    """`ok` is whether it lets the run pass: a claim that holds, or a `mistake` that was caught."""

    file: str
    line: int
    label: str
    verdict: Verdict
    ok: bool
    mistake: bool = False
    title: str = ""
    message: str = ""
    excerpt: Excerpt | None = None
    conditions: list[str] = field(default_factory=list)
    steps: list[StepResult] = field(default_factory=list)
    counterexample: Counterexample | None = None
    suggestions: list[Suggestion] = field(default_factory=list)
    shapes: list[Factor] = field(default_factory=list)  # around a clash of shapes
    notes: list[str] = field(default_factory=list)  # what its first wrong step means for the rest
    numeric: Numeric | None = None
    cell: int | None = None
    in_document: bool = False
    seconds: float = field(default=0.0, compare=False)
    certificates: Sequence[Saved] = field(default=(), repr=False)  # if asked for; no part of the JSON

    @property
    def parts(self) -> list[StepResult]:
        """Its steps, or itself as one if it got its verdict before it had any."""
        return self.steps or [StepResult(self.line, self.verdict, message=self.message, excerpt=self.excerpt)]

    @property
    def skips(self) -> list[StepResult]:
        return [part for part in self.parts if part.verdict == "skipped"]

    @property
    def was_checked(self) -> bool:
        return self.verdict != "skipped" or any(step.verdict != "skipped" for step in self.steps)


@dataclass(frozen=True)
class StatementError:
    """A bad statement other than a claim."""

    file: str
    line: int
    message: str
    excerpt: Excerpt


@dataclass(frozen=True)
class Report:
    claims: list[ClaimResult]
    errors: list[StatementError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # declarations that were guessed, and files left unread
    may_be_empty: bool = field(default=False, kw_only=True)
    # What was checked, for pages that typeset it. It is no part of the JSON.
    scripts: Sequence[Script] = field(default=(), repr=False, compare=False, kw_only=True)

    @property
    def ok(self) -> bool:
        """Checking nothing is no success."""
        checked = self.may_be_empty or any(claim.was_checked for claim in self.claims)
        return checked and not self.errors and all(claim.ok for claim in self.claims)

    def to_json(self) -> str:
        import json

        record = asdict(replace(self, scripts=()))
        del record["scripts"], record["may_be_empty"]
        for claim in record["claims"]:
            del claim["certificates"]
        return json.dumps({"ok": self.ok, **record})

    def __bool__(self) -> bool:
        # Otherwise `assert check(text)` would pass whatever the verdicts.
        return self.ok

    def __str__(self) -> str:
        from blueproof.terminal import Terminal

        return Terminal().report(self)

    def _repr_html_(self) -> str:
        from blueproof.notebook import report_html

        return report_html(self)
