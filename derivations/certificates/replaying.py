"""Check saved proofs with the kernel alone. `docs/certificates.md` describes the format."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from derivations.certificates.statements import Statement, goal_of
from derivations.certificates.values import Table
from derivations.kernel.problem import Problem
from derivations.kernel.proof import Proved, Step, verify
from derivations.kernel.reductions import REDUCTIONS, namable
from derivations.kernel.rules import require
from derivations.kernel.scalars import Rejected
from derivations.syntax import tree as t
from derivations.syntax.claims import Goal
from derivations.syntax.source import InputError

FORMAT, VERSION = "blueproof certificates", 1


class Reduction(NamedTuple):
    rule: str
    parts: Sequence[object]
    statement: list[str]  # what is left to prove


class Replayed(NamedTuple):
    proved: Proved
    label: str  # as the file gives it: nothing checks a label
    statement: list[str]
    lemmas: list[int]
    reductions: list[Reduction]


def records(text: str) -> list[object]:
    """The proofs in a file, still unchecked. Raises `ValueError` if it is not of this format and version."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not a whole JSON file ({error})") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError("it is not a file of certificates")
    if type(version := data.get("version")) is not int or version != VERSION:
        raise ValueError(
            f"its format has version {version!r:.20}, and this blueproof reads version {VERSION}"
        )
    if not isinstance(proofs := data.get("proofs"), list):
        raise ValueError("it has no list of proofs")
    return proofs


def replayed(record: object, earlier: Sequence[Proved | None]) -> Replayed:
    """Raises `Rejected` unless the kernel accepts the proof. Lemmas count from 1 among those before it."""
    match record:
        case {
            "label": str(label),
            "statement": list(lines),
            "lemmas": list(cited),
            "values": list(values),
            "steps": list(steps),
        } if all(isinstance(line, str) for line in lines):
            try:
                goal, lemmas = goal_of(lines), [_cited(earlier, number) for number in cited]
                certificate, reductions = _certificate(goal, steps, Table(values), lemmas)
                return Replayed(verify(Problem(goal), certificate), label, lines, cited, reductions)
            except InputError as error:
                raise Rejected(f"its statement has no meaning: {error}") from None
            except (RecursionError, MemoryError, OverflowError):
                raise Rejected("it is too large, or nests too deeply") from None
            except (ValueError, LookupError, ZeroDivisionError):
                # Rules are written for arguments that fit each other, such as two lists of one length.
                raise Rejected("the arguments of a step do not fit its rule") from None
    raise Rejected("expected a label, a statement, lemmas, values and steps")


def _cited(proofs: Sequence[Proved | None], number: object) -> Proved:
    if type(number) is not int or not 1 <= number <= len(proofs):
        raise Rejected("it cites a lemma that does not come before it")
    if (found := proofs[number - 1]) is None:
        raise Rejected(f"it rests on proof {number}, which was rejected")
    return found


def _certificate(
    goal: Goal, steps: list[object], table: Table, lemmas: list[Proved]
) -> tuple[tuple[Step, ...], list[Reduction]]:
    certificate: list[Step] = []
    reductions: list[Reduction] = []
    for number, data in enumerate(steps, 1):
        try:
            match data:
                case ["lemma", which]:
                    step = Step("lemma", (_cited(lemmas, which),))
                case [str(rule), *parts] if rule in REDUCTIONS:
                    require(len(reductions) == len(certificate), "reductions before all other steps")
                    require(rule == "generalise" or not parts, "no arguments")
                    step = Step(rule, (named_parts(goal, parts),) if rule == "generalise" else ())
                    goal = REDUCTIONS[rule](goal, *step.arguments)
                    reductions.append(Reduction(rule, parts, Statement(goal).lines))
                case [str(rule), *arguments]:
                    step = Step(rule, table.arguments(rule, arguments))
                case _:
                    raise Rejected("expected a rule and its arguments")
        except Rejected as error:
            raise Rejected(f"step {number}: {error}") from None
        certificate.append(step)
    return tuple(certificate), reductions


def named_parts(goal: Goal, texts: Sequence[object]) -> tuple[t.Node, ...]:
    statement, allowed = Statement(goal), namable(goal)
    found = {statement.text(each): each for each in t.walk(*goal.granted) if each in allowed}
    require(all(isinstance(each, str) and each in found for each in texts), "parts that can be given a name")
    return tuple(found[str(each)] for each in texts)
