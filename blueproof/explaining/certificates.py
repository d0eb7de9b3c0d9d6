"""Read a certificate backwards: what each fact rests on, and what each equation adds to another.

A certificate reaches `left - right = 0` through many equations that no reader wants to see. Multiplied
out, it says that `left - right` is a sum of shares, each of which is zero because of one assumption, one
inverse or one law. Detours cancel in that sum, and the shares can be taken away in any order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from derivations.kernel import matrices as m
from derivations.kernel.facts import Fact
from derivations.kernel.matrices import Poly
from derivations.kernel.problem import Problem
from derivations.kernel.proof import Proved, Step, infer
from derivations.kernel.reductions import REDUCTIONS
from derivations.kernel.scalars import Rejected
from derivations.syntax import tree as t
from derivations.syntax.tree import N

Cause = tuple[int, ...]  # places in the certificate; several, where their shares could not be told apart
Shares = dict[Cause, Poly]

MOST_TERMS = 400
# These only carry what is known to another place, so they are no reason for anything.
CLERICAL = (
    "combine",
    "congruence",
    "replace",
    "rewrite",
    "at_index",
    "linear",
    "exchange",
    "entrywise",
    "generic",
)


class Trail:
    def __init__(self, proof: Proved) -> None:
        self.claimed = goal = proof.goal
        self.steps = proof.certificate
        self.stand_ins: dict[t.Node, t.Expr] = {}  # names that the proof made up, and what to say for them
        self.is_indirect = False
        while self.steps and self.steps[0].rule in REDUCTIONS:
            (rule, arguments), self.steps = self.steps[0], self.steps[1:]
            count, goal = len(goal.context.declarations), REDUCTIONS[rule](goal, *arguments)
            made = [each.symbol for each in goal.context.declarations[count:]]
            self.stand_ins.update(zip(made, arguments[0] if arguments else [t.Symbol("null")], strict=False))
            self.is_indirect |= rule == "contradict"
        self.problem = Problem(goal)
        self.premises: list[Sequence[Fact]] = []
        self.sources: dict[Fact, int] = {}
        for at, step in enumerate(self.steps):
            premises, conclusions = infer(self.problem, step)
            self.premises.append([fact for fact in premises if fact in self.sources])
            for fact in conclusions:
                self.sources.setdefault(fact, at)

    @property
    def wanted(self) -> Fact:
        return self.problem.wanted[-1]

    def restored(self, node: N) -> N:
        """In the author's names."""
        return t.rewriter(lambda each: self.stand_ins.get(each, each))(node) if self.stand_ins else node

    def quoted(self) -> set[t.Node]:
        """The assumptions that it quotes, itself or through its lemmas."""
        found = {self.restored(origin) for at in range(len(self.steps)) if (origin := self.origin(at))}
        found.update(*(Trail(step.arguments[0]).quoted() for step in self.steps if step.rule == "lemma"))
        return found & set(self.claimed.context.hypotheses)

    def source(self, fact: Fact) -> Step | None:
        return self.steps[self.sources[fact]] if fact in self.sources else None

    def origin(self, at: int) -> t.Node | None:
        """The assumption that a step quotes, or the expression that it takes to be defined."""
        rule, arguments = self.steps[at]
        if rule == "specialise":
            return self.problem.goal.context.assumptions[arguments[0]]  # type: ignore[no-any-return]
        return self.problem.given[arguments[0]].origin if rule == "given" else None

    def beneath(self, facts: Iterable[Fact]) -> list[int]:
        """The steps that these facts rest on, in the certificate's order."""
        pending = [self.sources[fact] for fact in facts if fact in self.sources]
        found = set(pending)
        while pending:
            new = {self.sources[fact] for fact in self.premises[pending.pop()]} - found
            found |= new
            pending += new
        return sorted(at for at in found if self.steps[at].rule not in CLERICAL)

    def causes(self, fact: Fact) -> list[int]:
        """The steps that a reader would give as reasons. What makes an equation's step legal is left out."""
        if fact not in self.sources:
            return []
        at = self.sources[fact]
        if fact.kind == "zero":
            return sorted({each for cause in self.shares(fact.subject) for each in cause})
        return self._causes[at]

    @cached_property
    def _causes(self) -> list[list[int]]:
        found: list[list[int]] = []
        for at, step in enumerate(self.steps):
            below = (
                self.causes(fact) if fact.kind == "zero" else found[self.sources[fact]]
                for fact in self.premises[at]
                if fact.kind != "zero" or step.rule != "axiom"
            )
            own = [] if step.rule in CLERICAL else [at]
            found.append(list(dict.fromkeys([*own, *(each for causes in below for each in causes)])))
        return found

    def shares(self, relation: Poly) -> Shares:
        """They add up to a polynomial that the certificate shows to be zero."""
        return self._shares.get(relation, {})

    @cached_property
    def _shares(self) -> dict[Poly, Shares]:
        known: dict[Poly, Shares] = {}
        for fact, at in self.sources.items():
            if fact.kind == "zero" and fact.subject:
                known[fact.subject] = self._divided(fact.subject, at, lambda poly: known.get(poly, {}))
        return known

    def _divided(self, relation: Poly, at: int, shares: Callable[[Poly], Shares]) -> Shares:
        if self.steps[at].rule not in CLERICAL:
            return {(at,): relation}
        with suppress(Rejected):
            found = _collected(_pieces(self.steps[at], shares))
            small = sum(len(f.terms) for each in found.values() for f in each.terms.values()) <= MOST_TERMS
            if small and m.add(relation.shape, found.values()) == relation:
                return found
        causes = (
            cause for fact in self.premises[at] if fact.kind == "zero" for cause in shares(fact.subject)
        )
        return {tuple(sorted({each for cause in causes for each in cause})): relation}


def _pieces(step: Step, shares: Callable[[Poly], Shares]) -> Iterator[tuple[Cause, Poly]]:
    match step:
        case Step("combine", (terms,)):
            for left, relation, right in terms:
                yield from ((cause, left * share * right) for cause, share in shares(relation).items())
        case Step("rewrite", (fact, (new,))):
            yield from (*shares(fact.subject).items(), *shares(new - fact.subject).items())
        case Step("congruence", (op, old, new)):
            yield from _telescoped(lambda args: m.apply(op, *args), old, new, shares)
        case Step("replace", (subject, values)):
            atoms, new = zip(*values, strict=True)
            old = [Poly.of(each) for each in atoms]
            yield from _telescoped(
                lambda args: subject.mapped(dict(zip(atoms, args, strict=True)).get), old, new, shares
            )


def _telescoped(
    function: Callable[[list[Poly]], Poly],
    old: Sequence[Poly],
    new: Sequence[Poly],
    shares: Callable[[Poly], Shares],
) -> Iterator[tuple[Cause, Poly]]:
    """How the function's value changes as its arguments move from old to new, one share at a time."""
    args = list(old)
    value = function(args)
    for at, (start, end) in enumerate(zip(old, new, strict=True)):
        for cause, share in shares(start - end).items():
            args[at] -= share
            before, value = value, function(args)
            yield cause, before - value


def _collected(pieces: Iterable[tuple[Cause, Poly]]) -> Shares:
    found: Shares = {}
    for cause, piece in pieces:
        found[cause] = found[cause] + piece if cause in found else piece
    return {cause: share for cause, share in found.items() if share}
