"""Find the normal and chi-square parts of a statistic."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.kernel import moments
from derivations.kernel.facts import Fact
from derivations.kernel.matrices import Poly
from derivations.kernel.proof import Step
from derivations.kernel.scalars import UNIT, Scalar
from derivations.prover.search import Tactic, by
from derivations.prover.simplifier import Simplifier, simplified


def _normal(_: Simplifier, fact: Fact) -> Iterator[Step]:
    yield by("normal", fact.args)


def _chi_square(_: Simplifier, fact: Fact) -> Iterator[Step]:
    yield by("chi_square", *fact.args)


def _independent(_: Simplifier, fact: Fact) -> Iterator[Step]:
    yield by("independent", *fact.args)


def _random_denominator(search: Simplifier, subject: Poly) -> Poly:
    laws, found = search.problem.lowering.laws(subject), UNIT
    for each, power in subject.scalar.denominators.items():
        found *= Scalar.of(each) ** power if not each.free.isdisjoint(laws) else UNIT
    return Poly.of(found)


def _student(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject, degrees = fact.args
    laws = search.problem.lowering.laws(subject)
    # In normal form `1/sqrt(s)` is `sqrt(s)/s`, so look for the root above the line as well as below.
    for root in (each for each in subject.atoms if each.op == "root" and not each.free.isdisjoint(laws)):
        top = search.simplify(subject * Poly.of(root))
        yield by(
            "student", subject, degrees, Poly.of(root), search.simplify(moments.covariance(top, top, laws))
        )


def _fisher(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject, first, second = fact.args
    bottom = _random_denominator(search, subject)
    mean = search.simplify(moments.mean(bottom, search.problem.lowering.laws(bottom)))
    if search.can_divide(mean.scalar):
        yield by("fisher", subject, (first, second), bottom * second * mean**-1)


LAWS: dict[str, list[Tactic]] = {
    "N": [simplified, _normal],
    "chi2": [simplified, _chi_square],
    "independent": [simplified, _independent],
    "t": [_student, simplified],
    "F": [simplified, _fisher],
}
