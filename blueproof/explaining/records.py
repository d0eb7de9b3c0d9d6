"""The record of an explanation. Text, LaTeX and HTML all render it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from blueproof.results import ClaimResult, Counterexample, Rows, Verdict
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Claim, Declaration

# Words and formulas, so that each renderer can set the formulas its own way.
Phrase = tuple[str | t.Node, ...]


class Reason(NamedTuple):
    """One elementary move. `grounds` say why it is allowed."""

    says: Phrase
    grounds: tuple[Phrase, ...] = ()


@dataclass(frozen=True)
class Link:
    """One relation of a chain. A premise has no verdict."""

    relation: t.Relation
    verdict: Verdict | None = None
    reasons: tuple[Reason, ...] = ()
    comment: str = ""  # the author's own reason, which nothing has checked
    message: str = ""


@dataclass(frozen=True)
class Chain:
    opening: str  # what joins it to the chain before: nothing, `and`, `=>` or `<=>`
    links: tuple[Link, ...]


OPENINGS = {
    "": "",
    "and": r"\text{and }",
    "=>": r"\Longrightarrow",
    "<=>": r"\Longleftrightarrow",
}  # in LaTeX


class Definition(NamedTuple):
    name: t.Named
    body: t.Expr


@dataclass(frozen=True)
class Setting:
    """The statements that a claim needs, each after those that it mentions."""

    names: tuple[Declaration | Definition, ...] = ()
    assumptions: tuple[t.Relation, ...] = ()


Role = Literal["needed", "used", "spare", "defining", "unused"]
ROLES: dict[Role, str] = {
    "needed": "Used, and needed",
    "used": "Used, though no counterexample was found without it",
    "spare": "Used, but another proof does without it",
    "defining": "Not used by the steps, but it makes their inverses and the like exist",
    "unused": "Not used",
}


@dataclass(frozen=True)
class Assumption:
    says: Phrase
    role: Role
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class Approach:
    """How a limit is approached: the largest entry of the error at each distance."""

    variable: t.Expr
    target: t.Expr | None
    points: tuple[tuple[float, float], ...]  # the variable, or its distance from a finite target
    slope: float


@dataclass(frozen=True)
class Example:
    """One instance of the assumptions, and the value there of each end of the statement."""

    sizes: dict[str, int]
    values: tuple[tuple[t.Expr, Rows], ...]
    sides: tuple[tuple[t.Expr, Rows], ...]


@dataclass(frozen=True)
class Explanation:
    claim: Claim
    result: ClaimResult
    setting: Setting = Setting()
    chains: tuple[Chain, ...] = ()
    statement: t.Relation | None = None  # between the ends of its one chain, if that has several steps
    assumptions: tuple[Assumption, ...] = ()
    example: Example | None = None
    approach: Approach | None = None


def worded(phrase: Phrase, formula: Callable[[t.Node], str], words: Callable[[str], str] = str) -> str:
    return "".join(words(part) if isinstance(part, str) else formula(part) for part in phrase)


def listed(nodes: list[t.Node]) -> Phrase:
    """`a`, `b` and `c`."""
    joints = ["", *[", "] * (len(nodes) - 2), " and "]
    return tuple(part for pair in zip(joints, nodes, strict=False) for part in pair if part)


def cut(relation: t.Relation, show: Callable[[t.Node], str]) -> tuple[str, str]:
    """A relation in some notation, as what stands before its sign and all the rest."""
    whole = show(relation)
    if isinstance(relation, t.Independent | t.ForAll):
        return "", whole
    blank = t.Symbol("")
    if isinstance(relation, t.Compare):
        rest = show(t.Compare(blank, relation.operator, relation.right))
        return show(relation.left), rest.strip()
    head = show(sides(relation)[0])
    return head, whole.removeprefix(head).strip()
