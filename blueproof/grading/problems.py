"""A problem's parts, and what each asks to be shown. Any steps that the teacher wrote are left out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from blueproof.explaining.chains import supports
from blueproof.explaining.records import OPENINGS
from derivations.syntax.analysis import constant
from derivations.syntax.claims import Argument, Claim, Goal
from derivations.syntax.printing import latex
from derivations.syntax.reader import read
from derivations.syntax.scope import Scope
from derivations.syntax.source import InputError
from derivations.syntax.steps import Stage, assuming, net, shaped, steps_and_ends
from derivations.syntax.tree import Compare, Has, Identity, Power, Product, Relation


@dataclass(frozen=True, eq=False)
class Target:
    goal: Goal
    scope: Scope  # with the premise, if there is one

    @cached_property
    def statements(self) -> tuple[Relation, ...]:
        """The claim, and any equation that says the same, as `PP = P` does for `P is idempotent`."""
        claim = self.goal.relation
        equations = supports(claim) if isinstance(claim, Has) else []
        match claim:
            case Compare(Power(base, exponent), "=", formula) if constant(exponent) == -1:
                products = (Product(pair) for pair in ((base, formula), (formula, base)))
                equations = [Compare(product, "=", Identity()) for product in products]
        links = (link for each in equations for link in shaped((each,), self.scope)[0])
        return claim, *(link for link in links if not isinstance(link, InputError))


@dataclass(frozen=True, eq=False)
class Part:
    """It has a target for each conclusion, and for each direction of an equivalence."""

    label: str
    targets: tuple[Target, ...]
    latex: str


@lru_cache(8)
def parts_of(text: str, name: str) -> tuple[Part, ...]:
    """The labelled claims of a problem that has no errors."""
    claims = read(text, name).claims
    return tuple(_part(claim) for claim in claims if claim.label and not claim.is_mistake)


def _part(claim: Claim) -> Part:
    assert claim.argument and claim.scope
    first, *_, last = (*claim.argument.stages[:1], *claim.argument.stages)
    arrows = set(claim.argument.arrows)
    targets = [*_targets(claim.scope, [first] if arrows else [], last)]
    if arrows == {"<=>"}:
        targets += _targets(claim.scope, [last], first)
    arrow = OPENINGS["<=>" if arrows == {"<=>"} else "=>"]
    stages = (
        r" \text{ and } ".join(latex(net(chain)) for chain in it) for it in [first] * bool(arrows) + [last]
    )
    return Part(claim.label, tuple(targets), f" {arrow} ".join(stages))


def _targets(scope: Scope, premises: list[Stage], conclusions: Stage) -> Iterator[Target]:
    scope = assuming(scope, *premises)
    steps, _ = steps_and_ends(Argument((tuple((net(chain),) for chain in conclusions),)), scope)
    return (Target(step.goal, scope) for step in steps if isinstance(step.goal, Goal))
