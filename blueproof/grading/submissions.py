"""Read a submission in the problem's names, and tell which claim each of its passages is about."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from blueproof.grading.forms import form, spelling
from blueproof.grading.problems import Part
from blueproof.inputs import Reading, read_input
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Argument, Claim, Declaration, Goal, Step
from derivations.syntax.scope import Definition, Meaning, Scope
from derivations.syntax.source import InputError, Span
from derivations.syntax.steps import steps_and_ends
from derivations.syntax.tokens import canonical

SHORTEST_TELLING = len("1<sigma>") + 1  # a side such as `0`, `I` or one name could belong to any claim


@dataclass(frozen=True)
class _Granted(Scope):
    """A student may copy the problem's statements, but cannot change what its names mean."""

    def assuming(self, relation: t.Relation) -> Scope:
        return replace(self, context=self.context.assuming(relation))

    def declaring(self, declaration: Declaration, *, hidden: bool = False) -> Scope:
        symbol, known = declaration.symbol, self.names.get(canonical(declaration.symbol.name))
        is_copy = any(each.symbol == symbol for each in self.context.declarations)
        if is_copy or (isinstance(known, Definition) and known.body.shape == symbol.shape):
            return self
        return super().declaring(declaration, hidden=hidden)

    def named(self, name: str, meaning: Meaning, span: Span) -> Scope:
        known = self.names.get(canonical(name))
        match known, meaning:
            case Definition(old, before), Definition(new, now) if before == now and form(old) == form(new):
                return self
        return super().named(name, meaning, span)


class Passage(NamedTuple):
    """One of the student's claims or displays, and the positions of the parts that it seems to answer."""

    claim: Claim
    parts: frozenset[int]
    is_sure: bool = False  # it has the part's label, or both of its sides
    is_aside: bool = False  # it only stands next to work on those parts


def passages(text: str, reading: Reading, scope: Scope, parts: Sequence[Part]) -> list[Passage]:
    """The text is read with no folder, so it can input no file."""
    script = read_input(text, _Granted(**vars(scope)), reading._replace(root=None))
    claims = [_mended(claim) for claim in script.claims if not claim.is_mistake]
    claims += (Claim(error.span, error=error) for error in script.errors if error.fault == "syntax")
    claims.sort(key=lambda claim: (claim.span.source.cell or 0, claim.span.start))
    found: list[Passage] = []
    for claim in claims:
        found.append(_placed(claim, parts, found))
    return [each if each.parts else _aside(found, at, len(parts)) for at, each in enumerate(found)]


def _mended(claim: Claim) -> Claim:
    """Several chains may answer one part under its label. An error is shown where it began."""
    error, scope = claim.error, claim.scope
    if claim.argument and scope and (error or claim.argument.arrows):
        # A chain before an arrow is only assumed by `check`, but a student means it as work.
        worked = tuple(chain for chain in claim.argument.stages[0] if chain[1:] and claim.argument.arrows)
        with suppress(InputError):
            first, rest = (steps_and_ends(it, scope)[0] for it in (Argument((worked,)), claim.argument))
            return replace(claim, steps=first + rest, error=None)
    if error and error.fault == "scope" and scope:
        failed = (each for each in scope.names.values() if isinstance(each, InputError))
        return replace(claim, error=scope.broken or next(failed, error))
    if error and "--root" in error.message:
        return replace(
            claim, error=InputError("unread", "a submission cannot input another file", error.span)
        )
    return claim


def _placed(claim: Claim, parts: Sequence[Part], before: list[Passage]) -> Passage:
    named = [
        at for at, part in enumerate(parts) if re.match(rf"{re.escape(part.label)}($|[._-])", claim.label)
    ]
    if named:
        return Passage(claim, frozenset([max(named, key=lambda at: len(parts[at].label))]), is_sure=True)
    own = _sides(claim.steps)
    wanted = [
        {spelling(form(side)) for it in part.targets for side in sides(it.goal.relation)} for part in parts
    ]
    if whole := frozenset(at for at, each in enumerate(wanted) if each <= own):
        return Passage(claim, whole, is_sure=True)
    telling = {side for side in own if len(side) >= SHORTEST_TELLING}
    for earlier in reversed(before):
        if earlier.parts and not earlier.is_sure and telling & _sides(earlier.claim.steps):
            return Passage(claim, earlier.parts)
    scores = [sum(map(len, telling & each)) for each in wanted]
    return Passage(claim, frozenset(at for at, score in enumerate(scores) if score == max(scores) > 0))


def _aside(found: list[Passage], at: int, count: int) -> Passage:
    """A lemma usually comes before its use. What was not read at all could be the answer to anything."""
    claim = found[at].claim
    neighbours = (each.parts for each in (*found[at:], *reversed(found[:at])) if each.parts)
    everything = frozenset(range(count))
    return Passage(claim, next(neighbours, everything) if claim.goals else everything, is_aside=True)


def _sides(steps: Sequence[Step]) -> set[str]:
    goals = (step.goal for step in steps if isinstance(step.goal, Goal))
    return {spelling(form(side)) for goal in goals for side in sides(goal.relation)}
