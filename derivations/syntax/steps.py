"""From a parsed argument to the goals that it asserts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from derivations.syntax import tree as t
from derivations.syntax.analysis import implied_sizes, sides
from derivations.syntax.claims import Argument, Chain, Goal, Step
from derivations.syntax.restrictions import check_assumed_moments, check_binders
from derivations.syntax.scope import Scope
from derivations.syntax.shapes import Inference
from derivations.syntax.source import InputError

Stage = Sequence[Chain]
Link = t.Relation | InputError


def steps_and_ends(argument: Argument, scope: Scope) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    """See `Claim`. An `<=>` is read both ways, under the stages before the last `=>` that precedes it."""
    stages = argument.stages
    steps, ends = _implication(stages, scope)
    start = 0
    for end, arrow in enumerate((*argument.arrows, "=>")):
        if arrow == "=>":
            if end > start:
                more_steps, more_ends = _implication(
                    stages[start : end + 1][::-1], assuming(scope, *stages[:start])
                )
                steps, ends = steps + more_steps, ends + more_ends
            start = end + 1
    return tuple(steps), tuple(ends)


def _implication(stages: Sequence[Stage], scope: Scope) -> tuple[list[Step], list[Step]]:
    *premises, last = stages
    steps: list[Step] = []
    first = so_far = assuming(scope, *premises[:1])
    for stage in premises[1:]:
        steps += [step for chain in stage for step in _steps(chain, last, so_far)]
        try:
            so_far = assuming(so_far, stage)
        except InputError as error:
            if not any(isinstance(step.goal, InputError) for step in steps):
                steps[-1] = replace(steps[-1], goal=error)
    steps += [step for chain in last for step in _steps(chain, last, so_far)]
    longer = [chain for chain in last if len(chain) > 1 or len(premises) > 1]
    return steps, [step for chain in longer for step in _ends(chain, last, first)]


def _steps(chain: Chain, last: Stage, scope: Scope) -> Iterator[Step]:
    net(chain)
    links, _ = shaped(chain, scope)
    granted = _granted(last, scope, {id(chain): links})
    for written, link in zip(chain, links, strict=True):
        yield Step(
            written, link if isinstance(link, InputError) else _goal(scope, link, (*granted, *sides(link)))
        )


def _ends(chain: Chain, last: Stage, scope: Scope) -> Iterator[Step]:
    links, _ = shaped(chain, scope)
    relations = [link for link in links if not isinstance(link, InputError)]
    if len(relations) == len(links):
        yield Step(net(chain), _goal(scope, net(relations), _granted(last, scope, {id(chain): links})))


def _goal(scope: Scope, relation: t.Relation, granted: Sequence[t.Expr]) -> Goal:
    """Like an inverse, a size that only the middle of a chain needs is not granted to its ends."""
    context = scope.with_sizes(implied_sizes(*granted), relation.span).context
    return Goal(context, relation, tuple(dict.fromkeys(granted)))


def _granted(last: Stage, scope: Scope, known: dict[int, list[Link]]) -> list[t.Expr]:
    """The first and last expressions of the claim's conclusions."""
    granted: list[t.Expr] = []
    for chain in last:
        links = known[id(chain)] if id(chain) in known else shaped(chain, scope)[0]
        if not isinstance(links[0], InputError):
            granted += sides(links[0])[:1]
        if not isinstance(links[-1], InputError):
            granted += sides(links[-1])[1:]
    return granted


def net(chain: Sequence[t.Relation]) -> t.Relation:
    """The relation between the ends of a chain that its steps add up to."""
    first, last = chain[0], chain[-1]
    if not isinstance(first, t.Compare):
        return first
    operators = [link.operator for link in chain if isinstance(link, t.Compare) and link.operator != "="]
    if isinstance(last, t.Has | t.Distributed):
        if operators:
            raise InputError("meaning", "only `=` may lead up to a property or a law", last.span)
        return replace(last, operand=first.left)
    if len({operator[0] for operator in operators}) > 1 or operators.count("!=") > 1:
        mixed = " and ".join(f"`{operator}`" for operator in dict.fromkeys(operators))
        raise InputError("meaning", f"a chain with {mixed} says nothing of its ends", last.span)
    strictest: Any = min(operators, key=len, default="=")
    return t.Compare(first.left, strictest, sides(last)[-1], span=last.span)


def shaped(chain: Chain, scope: Scope) -> tuple[list[Link], Scope]:
    """Each link with its shapes, or its error: one bad line leaves the others to be checked."""
    inference = Inference()
    done: dict[int, t.Expr] = {}

    def side(written: t.Expr) -> t.Expr:
        if id(written) not in done:
            done[id(written)] = inference.shaped(written)
        return done[id(written)]

    links: list[Link] = []
    for written in scope.current(chain):
        try:
            links.append(inference.relation(written.map(side)))
        except InputError as error:
            links.append(error)
    for at, link in enumerate(links):
        if not isinstance(link, InputError):
            try:
                links[at] = settled = inference.settled(link)
                check_binders(settled, scope.context)
            except InputError as error:
                links[at] = error
    sound = (link for link in links if not isinstance(link, InputError))
    return links, scope.with_sizes(implied_sizes(*sound), chain[0].span)


def relations(stage: Stage, scope: Scope) -> tuple[tuple[t.Relation, ...], Scope]:
    """Every link of a stage with its shapes, or the first error."""
    found: list[t.Relation] = []
    for chain in stage:
        links, scope = shaped(chain, scope)
        for link in links:
            if isinstance(link, InputError):
                raise link
            found.append(link)
    return tuple(found), scope


def assuming(scope: Scope, *stages: Stage) -> Scope:
    for chain in (chain for stage in stages for chain in stage):
        links, scope = relations([chain], scope)
        for link in links:
            [link] = scope.current([link])
            check_assumed_moments(link, scope.context)
            scope = scope.assuming(link)
    return scope
