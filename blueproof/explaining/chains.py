"""A claim's chains with their reasons, and with short steps in place of its leaps.

A line that is added has been printed, read back, proved by the kernel and tried on instances. One that
fails any of this is left out, so the worst that can happen is the author's own chain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from time import monotonic
from typing import NamedTuple

from blueproof.explaining.certificates import Trail
from blueproof.explaining.proofs import Proofs
from blueproof.explaining.reasons import reasons
from blueproof.explaining.records import Chain, Link
from blueproof.explaining.waypoints import Route, are_alike
from blueproof.explaining.writing import product, total, transposed
from blueproof.results import ClaimResult, worst
from derivations.kernel.proof import Proved
from derivations.prover import prove
from derivations.syntax import tree as t
from derivations.syntax.analysis import conditions, constant, sides
from derivations.syntax.claims import Argument, Claim, Goal, Step
from derivations.syntax.reader import read
from derivations.syntax.scope import Definition, Scope
from derivations.syntax.sizes import UNSHAPED
from derivations.syntax.steps import assuming
from numeric import Examiner

LONGEST_STEP = 3  # assumptions, inverses and laws in one step of the author's own chain


class Shown(NamedTuple):
    """A relation as it will be printed, and its proof."""

    relation: t.Relation
    proof: Proved


class Narrator:
    def __init__(self, claim: Claim, result: ClaimResult, proofs: Proofs, examiner: Examiner) -> None:
        self.claim, self.result, self.proofs, self.examiner = claim, result, proofs, examiner
        pairs = zip(claim.steps, result.steps, strict=True)
        self.checks = [(step, its) for step, its in pairs if its.verdict != "skipped"]
        self.is_whole = claim.argument is not None and len(self.checks) == len(claim.steps)
        self.argument = (self.is_whole and claim.argument) or _argument([step for step, _ in self.checks])
        self.quoted: set[t.Node] = set()  # the assumptions behind the lines that are shown
        self.known: dict[Goal, Proved | None] = {}
        self.deadline = monotonic() + proofs.timeout

    def chains(self, *, expand: bool) -> tuple[Chain, ...]:
        # Each stage of an equivalence is also a premise, which added lines would change.
        expand &= self.is_whole and "<=>" not in self.argument.arrows
        expand &= self.result.verdict == "proved" and not self.claim.is_mistake
        found = []
        for arrow, stage in zip(("", *self.argument.arrows), self.argument.stages, strict=True):
            is_open = expand and stage is self.argument.stages[-1]
            groups = [links for chain in stage for links in self.told(chain, expand=is_open)]
            found += [Chain("and" if at else arrow, tuple(links)) for at, links in enumerate(groups)]
        return tuple(found)

    def told(self, chain: Sequence[t.Relation], *, expand: bool) -> Iterator[list[Link]]:
        is_bare = expand and len(chain) == 1
        steps = list(filter(None, map(self.verified, supports(chain[0])))) if is_bare else []
        yield from ([self.link(each) for each in self.divided(shown)] for shown in steps)
        divide = _whole if steps or not expand else self.divided if is_bare else self.eased
        yield [link for relation in chain for link in self.links(relation, divide)]

    def links(self, relation: t.Relation, divide: Callable[[Shown], list[Shown]]) -> list[Link]:
        checks = [(step, result) for step, result in self.checks if step.written is relation]
        if not checks:
            return [Link(relation)]
        verdict = worst(result.verdict for _, result in checks)
        step, result = next(check for check in checks if check[1].verdict == verdict)
        proof = self.proofs.of(self.claim, step) if verdict == "proved" else None
        if proof is None:
            return [Link(relation, verdict, (), step.reason, result.message)]
        links = [self.link(each) for each in divide(Shown(relation, proof))]
        return [*links[:-1], replace(links[-1], comment=step.reason)]

    def link(self, shown: Shown) -> Link:
        trail = Trail(shown.proof)
        self.quoted |= trail.quoted()
        return Link(shown.relation, "proved", reasons(trail, self.proofs.labels))

    def eased(self, whole: Shown) -> list[Shown]:
        """An author's own step is divided only if it is a leap, and none of its parts is still one."""
        relation = whole.relation
        if not isinstance(relation, t.Compare) or relation.operator != "=" or _cited(whole) <= LONGEST_STEP:
            return [whole]
        parts = self.divided(whole)
        return parts if max(map(_cited, parts)) <= LONGEST_STEP else [whole]

    def divided(self, whole: Shown) -> list[Shown]:
        trail = Trail(whole.proof)
        relation, shaped = whole.relation, trail.problem.goal.relation
        if not (isinstance(relation, t.Compare) and isinstance(shaped, t.Compare)) or trail.is_indirect:
            return [whole]
        route = Route(trail, list(_names(self.scope)))
        if relation.operator == "=":
            return self.through(whole, relation, route.between(shaped.left, shaped.right))
        return self.by_a_square(relation, shaped.right, route) or [whole]

    def by_a_square(self, order: t.Compare, right: t.Expr, route: Route) -> list[Shown]:
        """The left side as the right plus something whose sign is plain, which is then dropped."""
        if order.operator == "!=" or (gap := route.gap()) is None:
            return []
        base = route.plain(right) or order.right
        middle = total([base, t.Negate(gap) if order.operator[0] == "<" else gap])
        if are_alike(middle, order.left) or are_alike(middle, total([base, order.left, t.Negate(base)])):
            return []
        path = [t.Compare(order.left, "=", middle), t.Compare(middle, order.operator, base)]
        path += [t.Compare(base, "=", order.right)] * (base is not order.right)
        shown = list(takewhile(bool, map(self.verified, path)))
        if len(shown) < len(path):
            return []
        first, *rest = filter(None, shown)
        return [*self.divided(first), *rest]

    def through(self, whole: Shown, equation: t.Compare, stops: list[t.Expr]) -> list[Shown]:
        """By way of each stop that can be reached, backing up until the last one reaches the right side."""
        path: list[Shown] = []

        def onward(to: t.Expr) -> Shown | None:
            return self.verified(t.Compare(sides(path[-1].relation)[1] if path else equation.left, "=", to))

        for stop in stops:
            path += filter(None, [onward(stop)])
        while path:
            if last := onward(equation.right):
                return [*path, last]
            path.pop()
        return [whole]

    @property
    def scope(self) -> Scope:
        assert self.claim.scope
        return assuming(self.claim.scope, *self.argument.stages[:-1])

    def verified(self, relation: t.Relation) -> Shown | None:
        script = read(f"claim: {relation}", scope=self.scope)
        goals = [goal for claim in script.claims for goal in claim.goals]
        if len(goals) != 1:
            return None
        ends = self.claim.goals[-1].granted
        goal = replace(goals[0], granted=tuple(dict.fromkeys((*ends, *goals[0].granted))))
        if not self.examiner.screen(goal, self.deadline).holds:
            return None
        # An added line must not presume an inverse that the author's own lines do not.
        written = tuple(side for each in self.claim.goals for side in each.granted)
        presumed = set(conditions(goal.relation)).difference(conditions(*written))
        if not all(self.proved(Goal(goal.context, each, written)) for each in presumed):
            return None
        return Shown(relation, proof) if (proof := self.proved(goal)) else None

    def proved(self, goal: Goal) -> Proved | None:
        if goal not in self.known:
            self.known[goal] = prove(goal, (), self.deadline)
        return self.known[goal]


def _cited(shown: Shown) -> int:
    trail = Trail(shown.proof)
    return len(trail.causes(trail.wanted))


def _whole(shown: Shown) -> list[Shown]:
    return [shown]


def _argument(steps: Sequence[Step]) -> Argument:
    """For a document's claim, whose checked steps need not join up."""
    chains: list[list[t.Relation]] = []
    for step in steps:
        if not chains or sides(chains[-1][-1])[-1:] != sides(step.written)[:1]:
            chains.append([])
        chains[-1].append(step.written)
    return Argument((tuple(map(tuple, chains)),))


def _names(scope: Scope) -> Iterator[t.Named]:
    for name, meaning in scope.names.items():
        match meaning:
            case Definition(body, ()) if body.shape != UNSHAPED and not name.endswith("*"):
                yield t.Named(name, body, shape=body.shape)


def supports(relation: t.Relation) -> list[t.Compare]:
    """The equations that a person shows on the way to a property, a law or a formula for an inverse."""
    match relation:
        case t.Has(operand, "symmetric"):
            return [t.Compare(t.Transpose(operand), "=", operand)]
        case t.Has(operand, "idempotent"):
            return [t.Compare(t.Product((operand, operand)), "=", operand)]
        case t.Has(operand, "orthogonal"):
            return [t.Compare(product([transposed(operand), operand]), "=", t.Identity())]
        case t.Compare(t.Power(base, exponent), "=", t.Sum() | t.Block() as formula) if (
            constant(exponent) == -1
        ):
            return [t.Compare(product([base, formula]), "=", t.Identity())]
        case t.Distributed(operand, "N", (mean, variance), given):
            return [
                t.Compare(t.Moment("E", (operand,), given), "=", mean),
                t.Compare(t.Moment("Var", (operand,), given), "=", variance),
            ]
    return []
