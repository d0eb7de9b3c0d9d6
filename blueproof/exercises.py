"""Find-the-slip and fill-the-gap exercises, from the chain that `explain` gives for a claim.

>>> made = exercise("let A, B, C : n x n\\nclaim a: (ABC)' = C'(AB)' = C'B'A'", kind="gap")
>>> print(made.key.partition("claim")[2])
 a:
    (A B C)'
      = C'(A B)'
      = C'B'A'
<BLANKLINE>
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import Literal, NamedTuple

from blueproof.api import check
from blueproof.diagnosis.slips import plant
from blueproof.explaining import Depth, explanations, report_on
from blueproof.explaining.as_proof import as_proof
from blueproof.explaining.records import cut
from blueproof.grading import grade
from blueproof.inputs import Input
from blueproof.options import Options
from blueproof.results import HOLDING
from blueproof.terminal import Terminal, escaped
from derivations.syntax.claims import Argument, Chain, Claim
from derivations.syntax.printing import text
from derivations.syntax.reader import read
from derivations.syntax.steps import net

Kind = Literal["slip", "gap"]

MOST_TRIES = 12
_FIND = "# Find the slip. One line of this derivation was changed. Which one, and what should it say?\n"
_FILL = "# Fill the gap. Show the steps of the claim at the end of this file.\n"


class Exercise(NamedTuple):
    """Both texts are in the `.proof` language, and the key passes `check`."""

    label: str
    kind: Kind
    question: str
    key: str


def exercise(
    subject: Input, *, seed: int = 0, kind: Kind | None = None, only: str = "", given: Input | None = None
) -> Exercise:
    """From a theorem's label, a text or a file. The seed chooses among its claims that hold.

    With no `kind` it is a slip, or a gap where no slip can be planted. Raises `ValueError` if neither can be.
    """
    options = Options(only=(only,) * bool(only))
    report = report_on(subject, given, options)
    holding = [each for each in report.claims if each.verdict in HOLDING and not each.mistake]
    if not holding:
        raise ValueError("an exercise needs a claim that holds, and there is none here")
    Random(seed).shuffle(holding)
    kinds: list[Kind] = [kind] if kind else ["slip", "gap"]
    for each in kinds:
        for result in holding[:MOST_TRIES]:
            depth = Depth(assumptions=False, examples=False)
            solution = as_proof(list(explanations(replace(report, claims=[result]), options, depth)))
            for claim in read(solution).claims:
                if claim.argument and (made := _MAKERS[each](claim, claim.argument, seed)):
                    return made
    wanted = {"slip": "an equation that a slip makes false", "gap": "a line between two others"}
    raise ValueError(f"this exercise needs {' or '.join(wanted[it] for it in kinds)}: write the chain out")


def _slip(claim: Claim, argument: Argument, seed: int) -> Exercise | None:
    head = _FIND + _setting(claim)
    [clean] = read(head + _statement(claim.label, argument)).claims
    if not (slip := plant(clean, seed, conforming=True)) or not slip.claim.argument:
        return None
    # Printed afresh, so that no odd spacing gives the line away.
    question = head + _statement(claim.label, slip.claim.argument)
    [found] = check(question).claims
    if found.verdict != "refuted":
        return None
    shown = replace(found, suggestions=[], notes=[])
    answer = [f"Key: the slip is on line {slip.line} ({slip.kind}). It should read {slip.original}", ""]
    answer += Terminal().diagnostic(shown).replace("<text>:", "line ", 1).split("\n")
    key = _commented(answer) + _setting(claim) + claim.span.text + "\n"
    return Exercise(claim.label, "slip", question, key)


def _gap(claim: Claim, argument: Argument, seed: int) -> Exercise | None:
    """The question is a problem for `grade`, and the key is a submission that it finds correct."""
    premises, label = argument.stages[:-1][:1], claim.label or "gap"
    gaps = [
        (chain, *ends) for chain in argument.stages[-1] for ends in combinations(range(len(chain) + 1), 2)
    ]
    gaps = [(chain, start, end) for chain, start, end in gaps if end - start > 1]
    Random(seed).shuffle(gaps)
    for chain, start, end in sorted(gaps, key=lambda gap: (gap[2] - gap[1]) // 4)[:MOST_TRIES]:
        missing, lines = chain[start:end], list(_lines(chain))
        outline = ["", *lines[: start + 1], "      ...", *lines[end:], ""]
        asked, answer = (
            Argument((*premises, (it,)), ("=>",) * len(premises)) for it in ((net(missing),), missing)
        )
        question = _FILL + _commented(outline) + _setting(claim) + _statement(label, asked)
        key = "# Key: one way to fill the gap.\n" + _setting(claim) + _statement(label, answer)
        if check(key).ok and [each.result for each in grade(question, key).grades] == ["correct"]:
            return Exercise(claim.label, "gap", question, key)
    return None


_MAKERS = {"slip": _slip, "gap": _gap}


def _setting(claim: Claim) -> str:
    """The statements before it, without the comments, which quote its true sides."""
    lines = claim.span.source.text[: claim.span.start].splitlines()
    return "".join(f"{line}\n" for line in lines if line and not line.startswith("#")) + "\n"


def _statement(label: str, argument: Argument) -> str:
    lines = [f"claim {label}".rstrip() + ":"]
    for arrow, stage in zip(("", *argument.arrows), argument.stages, strict=True):
        for at, chain in enumerate(stage):
            lines += _lines(chain, "and" if at else arrow)
    return "".join(f"{line}\n" for line in lines if line.strip())


def _lines(chain: Chain, opening: str = "") -> Iterator[str]:
    yield "    " + f"{opening} {cut(chain[0], text)[0]}".strip()
    yield from (f"      {cut(link, text)[1]}" for link in chain)


def _commented(lines: Iterable[str]) -> str:
    return "".join(f"# {escaped(line)}".rstrip() + "\n" for line in lines)
