"""Why each assumption? Take it away, and look for a proof or a counterexample."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import monotonic

from blueproof.explaining.records import Assumption, Phrase, Setting
from blueproof.judging import Ruling
from blueproof.recording import counterexample
from derivations.prover import prove, taken_for_granted
from derivations.syntax import tree as t
from derivations.syntax.claims import Context, Declaration, Goal, Step
from numeric import Examiner, Finding

Weakening = Callable[[Context], Context]


def weighed(
    goals: Sequence[Goal], setting: Setting, quoted: set[t.Node], examiner: Examiner, timeout: float
) -> Iterator[Assumption]:
    """`goals` are the conclusions of a claim that holds, and `quoted` is what its certificates cite."""
    for says, relation, without in _candidates(goals, setting):
        deadline = monotonic() + timeout
        weaker = [replace(goal, context=without(goal.context)) for goal in goals]
        if refuted := _refuted(weaker, examiner.screen, examiner, deadline):
            yield Assumption(says, "needed", counterexample(refuted))
        elif all(prove(goal, (), (monotonic() + deadline) / 2) for goal in weaker):
            before, after = (
                sum(len(taken_for_granted(it, deadline)) for it in each) for each in (goals, weaker)
            )
            yield Assumption(
                says, "spare" if relation in quoted else "defining" if after > before else "unused"
            )
        elif refuted := _refuted(weaker, examiner.search, examiner, deadline):
            yield Assumption(says, "needed", counterexample(refuted))
        else:
            yield Assumption(says, "used")


def _refuted(
    goals: list[Goal], look: Callable[[Goal, float], Finding], examiner: Examiner, deadline: float
) -> Ruling | None:
    for goal in goals:
        if found := look(goal, deadline).counterexample:
            small = examiner.shrink(goal, found, deadline)
            return Ruling(Step(goal.relation, goal), "refuted", counterexample=small)
    return None


def _candidates(goals: Sequence[Goal], setting: Setting) -> Iterator[tuple[Phrase, t.Node | None, Weakening]]:
    roots = [goal.relation for goal in goals]
    # A bound name keeps its sign in the tree, where it is part of what the limit means.
    bound = {each.variable for each in t.walk(*roots) if isinstance(each, t.Limit | t.Optimum)}
    for each in setting.names:
        if isinstance(each, Declaration) and each.symbol not in bound:
            for name in each.properties:
                held = t.Has(each.symbol, name)
                rest = tuple(other for other in each.properties if other != name)
                yield (held,), held, _redeclaring(replace(each, properties=rest))
            if each.law and each.law.normal:
                yield (
                    (each.symbol, " is normal"),
                    None,
                    _redeclaring(replace(each, law=replace(each.law, normal=False))),
                )
    for relation in setting.assumptions:
        yield (relation,), relation, _dropping(relation)


def _redeclaring(new: Declaration) -> Weakening:
    return lambda context: replace(
        context,
        declarations=tuple(new if each.symbol == new.symbol else each for each in context.declarations),
    )


def _dropping(relation: t.Relation) -> Weakening:
    return lambda context: replace(
        context, assumptions=tuple(it for it in context.assumptions if it != relation)
    )
