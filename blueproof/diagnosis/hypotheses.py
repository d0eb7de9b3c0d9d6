"""The natural assumptions under which a false claim would be true, the weakest first.

Each counterexample rules out every assumption that it meets, so most are dismissed without a new instance.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from flint import ctx

from blueproof.diagnosis import sites as s
from blueproof.diagnosis.suspect import Suspect
from blueproof.results import HOLDING
from derivations.syntax import tree as t
from derivations.syntax.analysis import conditions, sides
from derivations.syntax.claims import Context, Declaration, Goal
from derivations.syntax.printing import is_unstated, text
from derivations.syntax.sizes import ONE, SCALAR, Size
from numeric import matrices as m
from numeric.evaluator import Evaluator, Instance
from numeric.judging import Judge
from numeric.outcomes import NoValue, Truth
from numeric.relations import satisfied
from numeric.sampling import Budget, Sampler

MOST_HYPOTHESES = 2
MOST_SAMPLED, MOST_CHECKED = 14, 4
MOST_NAMES = 6
# The sampler's first attempts are generic. An assumption that only an edge can meet is not a natural one.
GENERIC = Budget(attempts=2, work=100_000, fewest=0, newton_failures=0)

OF_SCALARS: tuple[t.Property, ...] = ("nonzero", "nonnegative", "positive")
RANKS: tuple[t.Property, ...] = ("full column rank", "full row rank")
OF_SQUARES: tuple[tuple[t.Property, ...], ...] = (
    ("invertible",),
    ("symmetric",),
    ("positive semidefinite",),
    ("positive definite",),
    ("idempotent",),
    ("symmetric", "idempotent"),
    ("orthogonal",),
    ("diagonal",),
)


class Hypothesis(NamedTuple):
    """Relations to assume, or declarations that take the place of others."""

    relations: tuple[t.Relation, ...] = ()
    declarations: tuple[Declaration, ...] = ()

    def added_to(self, goal: Goal) -> Goal:
        new = {each.symbol: each for each in self.declarations}
        declarations = tuple(new.get(each.symbol, each) for each in goal.context.declarations)
        return replace(
            goal, context=replace(goal.context, declarations=declarations).assuming(*self.relations)
        )


def missing_hypotheses(suspect: Suspect, *, common_only: bool) -> list[Hypothesis]:
    """Under each of these the whole claim passes the full check."""
    judgement = suspect.judgement
    failed = [it for it in (*judgement.steps, *judgement.ends) if it.verdict not in (*HOLDING, "skipped")]
    goals = list(dict.fromkeys(it.step.goal for it in failed if isinstance(it.step.goal, Goal)))
    broken, refuted = (suspect.ruling.for_ends or suspect.step).goal, suspect.ruling.counterexample
    if not (refuted and isinstance(broken, Goal)) or any(it.verdict == "invalid" for it in failed):
        return []
    screen, found, checked = _Screen(suspect, broken, refuted.instance), list[Hypothesis](), 0
    with ctx.workprec(screen.arithmetic.bits):
        for hypothesis in _candidates(suspect, broken, common_only):
            if len(found) == MOST_HYPOTHESES or checked == MOST_CHECKED:
                break
            if screen.passes(hypothesis, found):
                checked += 1
                found += [hypothesis] * all(suspect.holds(hypothesis.added_to(goal)) for goal in goals)
                screen.counterexamples += suspect.refutations.get(hypothesis.added_to(broken).context, ())
    return found


class _Screen:
    def __init__(self, suspect: Suspect, goal: Goal, counterexample: Instance) -> None:
        self.suspect, self.goal = suspect, goal
        self.arithmetic = suspect.judge.examiner.arithmetic
        self.judge = Judge(goal, self.arithmetic)
        self.sampled = 0
        self.generic = suspect.instances[: GENERIC.attempts]
        self.counterexamples = [counterexample, *filter(self._fails, suspect.instances)]

    def _fails(self, instance: Instance) -> bool:
        return self.judge.judge(instance).truth is Truth.FALSE

    def _meets(self, instance: Instance, hypothesis: Hypothesis) -> bool:
        value = instance.evaluator(self.arithmetic)
        is_normal = all(instance.families[it.symbol.name].kind == "normal" for it in hypothesis.declarations)
        return is_normal and all(satisfied(value, it) >= Truth.CLOSE for it in hypothesis.relations)

    def passes(self, hypothesis: Hypothesis, weaker: list[Hypothesis]) -> bool:
        if self.sampled == MOST_SAMPLED or any(self._meets(it, hypothesis) for it in self.counterexamples):
            return False
        self.sampled += 1
        goal = hypothesis.added_to(self.goal)
        judge, instances = Judge(goal, self.arithmetic), []
        examiner = self.suspect.judge.examiner
        sampler = Sampler(goal.context, self.arithmetic, examiner.seed, examiner.sizes, GENERIC)
        for instance in (it for it in sampler.instances() if isinstance(it, Instance)):
            truth = judge.judge(instance).truth
            if truth is Truth.FALSE:
                self.counterexamples.append(instance)
                return False
            instances += [instance] * (truth is not None)
        if any(all(self._meets(it, other) for it in instances) for other in weaker):
            return False
        # Whatever every instance now has, and the generic ones did not, was forced by the hypothesis.
        forced = set.intersection(*map(self._degeneracies, instances)) if instances else {None}
        return all(forced <= self._degeneracies(it) for it in self.generic)

    def _degeneracies(self, instance: Instance) -> set[object]:
        """The sizes that are 1, the names that are 0, `I` or square, and the sides that vanish."""
        value = instance.evaluator(self.arithmetic)
        names = [it for it in t.walk(self.goal.relation) if isinstance(it, t.Symbol | t.Named)]
        found: set[object] = {name for name, size in instance.sizes.items() if size == 1}
        found |= {
            it for it in names if _equals(value, it, 0) or _equals(value, it, 1) or _equals(value, it, -1)
        }
        found |= {it.shape for it in names if len(set(value.shape(it))) == 1}
        ends = sides(self.goal.relation)
        if not any(isinstance(it, t.Zero) for it in ends) and all(_equals(value, it, 0) for it in ends):
            found.add(ends)
        return found


def _equals(value: Evaluator, expr: t.Expr, multiple: int) -> bool:
    """Whether it is that multiple of `I`."""
    try:
        rows = value(expr)
        gap = [[x - multiple * (i == j) for j, x in enumerate(row)] for i, row in enumerate(rows)]
        return m.is_zero(gap) >= Truth.CLOSE
    except NoValue:
        return False


def _candidates(suspect: Suspect, goal: Goal, common_only: bool) -> Iterator[Hypothesis]:
    context, claimed = goal.context, goal.relation
    restated = {text(claimed), *(text(it) for it in _reversed(claimed))}
    needs = conditions(suspect.relation) if suspect.ruling.for_ends else ()
    for relations in (*zip(needs), needs, *_relations(goal, common_only)):
        is_fixed = not any(it.free & context.laws.keys() for it in relations)
        if relations and is_fixed and restated.isdisjoint(map(text, relations)):
            yield Hypothesis(relations)
        if relations is needs:
            yield from _normality(context, claimed)


def _reversed(relation: t.Relation) -> Iterator[t.Relation]:
    if isinstance(relation, t.Compare):
        yield t.Compare(relation.right, relation.operator, relation.left)


def _normality(context: Context, claimed: t.Relation) -> Iterator[Hypothesis]:
    loose = [it for it in context.declarations if it.symbol.name in claimed.free]
    normal = [replace(it, law=replace(it.law, normal=True)) for it in loose if it.law and not it.law.normal]
    yield from (Hypothesis(declarations=(each,)) for each in normal)


def _relations(goal: Goal, common_only: bool) -> Iterator[tuple[t.Relation, ...]]:
    parts = [*t.walk(goal.relation)]
    laws = [law for name, law in goal.context.laws.items() if name in goal.relation.free]
    parts += t.walk(*(moment for law in laws for moment in (law.mean, law.variance)))
    symbols = [it for it in dict.fromkeys(parts) if isinstance(it, t.Symbol) and not is_unstated(it)]
    names = [it for it in symbols if it.name not in goal.context.laws]
    matrices = [it for it in names if not it.shape.is_scalar][:MOST_NAMES]
    squares = [it for it in matrices if it.shape.is_square]
    others = [it for it in matrices if not it.shape.is_square and ONE not in it.shape]
    yield from ((t.Compare(a, "!=", b),) for a, b in combinations(_indices(parts), 2) if a.size is b.size)
    yield from ((t.Has(it, name),) for name in OF_SCALARS for it in names if it.shape.is_scalar)
    yield from ((t.Has(it, "nonzero"),) for it in matrices if ONE in it.shape)
    # To have both ranks is to be square, which changes the subject.
    ranked = {it.operand for it in goal.context.hypotheses if isinstance(it, t.Has) and it.property in RANKS}
    yield from ((t.Has(it, name),) for name in RANKS for it in others if it not in ranked)
    for count, properties in enumerate(OF_SQUARES[: 2 if common_only else None]):
        yield from (tuple(t.Has(it, name) for name in properties) for it in squares)
        if count == 1:
            pairs = ((a, b) for a, b in combinations(squares, 2) if a.shape == b.shape)
            yield from ((t.Compare(_times(a, b), "=", _times(b, a)),) for a, b in pairs)
            yield from () if common_only else _zero_products(matrices)
    for properties in OF_SQUARES[: 2 if common_only else None] if squares[1:] else ():
        yield tuple(t.Has(it, name) for it in squares for name in properties)
    if not common_only:
        for it in (it for it in others if t.Has(it, "full row rank") not in goal.context.hypotheses):
            gram = _times(s.transposed(it), it)
            yield (t.Compare(gram, "=", t.Identity(shape=gram.shape)),)
        sizes = [t.Dimension(Size.named(name), shape=SCALAR) for name in goal.context.size_names[:3]]
        yield from ((t.Compare(a, "!=", b),) for a, b in combinations(sizes, 2))


def _indices(parts: list[t.Node]) -> list[t.Index]:
    return [it for it in parts if isinstance(it, t.Index)]


def _zero_products(matrices: list[t.Symbol]) -> Iterator[tuple[t.Relation, ...]]:
    for a, b in combinations(matrices, 2):
        for left, right in ((s.transposed(a), b), (a, b), (b, a)):
            if left.shape.cols is right.shape.rows is not ONE:
                both = _times(left, right)
                yield (t.Compare(both, "=", t.Zero(shape=both.shape)),)


def _times(a: t.Expr, b: t.Expr) -> t.Expr:
    return s.with_shapes(t.Product((a, b)))
