"""Normal forms modulo all that is known, and the facts of order and rank kept in those forms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any, cast

from derivations.kernel import matrices as m
from derivations.kernel.facts import EPSILON, Fact, injective, zero
from derivations.kernel.matrices import Poly
from derivations.kernel.problem import Problem
from derivations.kernel.proof import Step
from derivations.kernel.scalars import DIVISOR, UNIT, Atom, Rejected, Scalar
from derivations.prover import words
from derivations.prover.rewriting import WordRules
from derivations.prover.search import Multiple, Search, Tactic, axiom, by, times

# Yields steps that tell something of an atom, until one of them does away with it.
Theory = Callable[[Any, Atom], Iterator[Step]]


class Simplifier(Search):
    """Scalar equations form a triangular set: each rewrites the highest power of one atom."""

    def __init__(
        self,
        problem: Problem,
        tactics: Mapping[str, Sequence[Tactic]],
        theories: Mapping[str, Theory],
        deadline: float,
    ) -> None:
        super().__init__(problem, tactics, deadline)
        self.theories = theories
        self.round = -1
        self.words = WordRules(self, self.relate, self.changed)
        self.values: dict[Atom, Poly] = {}
        self.powers: dict[Atom, Poly] = {}
        self.weak: list[Poly] = []  # scalar equations that are no rule at all
        self.version = 0
        self.normal: dict[Poly, Poly] = {}
        self.studied: dict[Atom, object] = {}
        self.studying: set[Atom] = set()
        self.related: dict[Poly, None] = {}
        self.facts: dict[Fact, None] = {}  # of order and rank

    def simplify(self, poly: Poly) -> Poly:
        """An equal polynomial in normal form. The equality is recorded."""
        if poly in self.normal:
            return self.normal[poly]
        current, used = poly, list[Multiple]()
        while True:
            before = current
            current = self.words.reduce(current, used)
            version = self.version
            for each in current.atoms:
                self.study(each)
            current = self.reduce_powers(self.substitute(current, used), used)
            if current is before and version == self.version:
                break
        self.normal[poly] = self.normal[current] = current
        if used:
            self.combined(poly - current, used)
        return current

    def changed(self) -> None:
        self.normal.clear()
        self.version += 1

    def is_zero(self, poly: Poly) -> bool:
        return not self.simplify(poly)

    def substitute(self, poly: Poly, used: list[Multiple]) -> Poly:
        values = tuple((each, self.values[each]) for each in poly.atoms if each in self.values)
        if not values:
            return poly
        for each in {each: None for factor in poly.terms.values() for each in factor.denominators}:
            old = Poly.of(each)
            new = old.mapped(dict(values).get)
            if new is not old and self.plainly(injective(old)) and self.use(by("replace", old, values)):
                self.combined(new - old, [times(old - new, Poly.of(-1))])
                self.learn(*self.use(by("rewrite", injective(old), (new,))))
        if not (found := self.use(by("replace", poly, values))):
            raise Rejected("a denominator is zero")
        used.append(times(found[0].subject))
        return poly - found[0].subject

    def reduce_powers(self, poly: Poly, used: list[Multiple]) -> Poly:
        for each in [each for each in poly.atoms if each in self.powers]:
            relation = self.powers[each]
            rule = words.by_power(relation.scalar, each)
            for word, factor in poly.terms.items():
                powers = words.by_power(factor, each)
                for power, edge in ((max(powers), max(rule)), (min(powers), 0)):
                    if power >= edge > 0 or (power < 0 == edge and 0 in rule and self.can_divide(rule[0])):
                        scale = self.words.quotient(
                            powers[power] * Scalar.of(each) ** (power - edge), rule[edge]
                        )
                        if scale is not None:
                            self.spend(len(factor.terms))
                            used.append(times(relation, Poly(poly.shape, {word: scale})))
                            return poly - used[-1][0] * relation
        return poly

    def study(self, each: Atom) -> None:
        """Learn what the theory of an atom has to say, and again whenever it may have more to say."""
        if each.op not in self.theories or each in self.studying or self.is_gone(each):
            return
        self.studying.add(each)
        try:
            if each not in self.studied or self.studied[each] != self.state(each):
                with self.fuelled(min(self.round + 1, 2)), suppress(Rejected):
                    for step in self.theories[each.op](self, each):
                        self.learn(*self.use(step), prefer=each)
                        if self.is_gone(each):
                            break
                self.studied[each] = None if self.is_gone(each) else self.state(each)
        finally:
            self.studying.discard(each)

    def state(self, each: Atom) -> object:
        if each.op == "trace":
            return self.round, self.words.version
        if each.op == "pinv" and self.holds(injective(each.args[0])):
            return self.round
        return self.round, [self.simplify(arg) for arg in each.args if isinstance(arg, Poly)]

    def is_settled(self, each: Atom) -> bool:
        """Studying one atom in the middle of another tangles the two, so it is done only where needed."""
        return (
            not each.args
            or each.op not in self.theories
            or (each in self.studied and each not in self.studying)
            or each.op in ("trace", "transpose")
        )

    def tentatively(self, fact: Fact) -> bool:
        """Prove it, or else forget the letters that the attempt brought in, which would swamp completion."""
        if self.holds(fact):
            return True
        stores = (self.words.rules, self.values, self.powers, self.studied, self.related, self.facts)
        saved, pairs, version = [dict(store) for store in stores], list(self.words.pairs), self.version
        if self.prove(fact):
            return True
        for store, old in zip(cast(Any, stores), saved, strict=True):
            store.clear()
            store.update(old)
        self.words.pairs[:] = pairs
        if version != self.version:
            self.changed()
        return False

    def is_gone(self, each: Atom) -> bool:
        return each in self.values or (each,) in self.words.rules

    def learn(self, *facts: Fact, prefer: Atom | None = None) -> None:
        """Put facts that are proved to work."""
        for fact in facts:
            if fact.kind == "zero":
                if fact.subject not in self.related:
                    self.related[fact.subject] = None
                    self.relate(fact.subject, prefer)
            elif fact not in self.facts and not fact.is_evident:
                self.facts[fact] = None
                self.unpack(fact)

    def unpack(self, fact: Fact) -> None:
        subject = fact.subject
        if fact.kind == "positive":
            self.learn(*(each for each in self.use(axiom("definite", A=subject)) if each.kind == "injective"))
        elif fact.kind == "injective" and not subject:
            self.learn(*self.use(axiom("rank-injective", A=subject)))
        elif fact.kind == "injective" and subject.shape.is_scalar:
            match words.single(subject):
                case Atom(op="det") as each:
                    self.learn(*self.use(axiom("det-invertible", A=each.args[0])))
                case Atom(op="root") as each if self.use(axiom("injective-multiple", s=subject, A=subject)):
                    self.learn(*self.use(by("rewrite", injective(subject * subject), each.args)))
            for each, power in subject.scalar.factors[1]:
                if power > 0 and (part := Poly.of(each)) != subject:
                    self.learn(*self.use(axiom("injective-factor", A=subject * part**-1, B=part)))

    def relate(self, relation: Poly, prefer: Atom | None = None) -> None:
        """Make a rule of something that is known to be zero."""
        reduced = self.simplify(relation)
        if not reduced:
            return
        if reduced != relation:
            self.combined(reduced, [times(relation), times(relation - reduced, Poly.of(-1))])
        if reduced.shape.is_scalar:
            self.relate_scalar(reduced, prefer)
        elif parts := self.components(reduced):
            for part in parts:
                self.relate(part, prefer)
        else:
            self.words.add(reduced, prefer)
            if reduced.T not in (reduced, -reduced):
                self.learn(zero(self.transposed(reduced)), prefer=prefer and m.transposed(prefer))

    def components(self, relation: Poly) -> list[Poly]:
        """Its blocks, if it is made of blocks through and through."""
        if halves := words.blocks(relation):
            return [self.multiple(relation, left=half.T) for half in halves]
        return [self.multiple(relation, right=half) for half in words.blocks(relation.T) or ()]

    def relate_scalar(self, relation: Poly, prefer: Atom | None) -> None:
        scalar = relation.scalar
        if prefer is None or prefer not in scalar.atoms or set(words.by_power(scalar, prefer)) - {0, 1}:
            unit = UNIT
            _, factors = scalar.factors
            sums = sum(each.op == DIVISOR and power > 0 for each, power in factors)
            for each, power in factors:
                if power < 0 or ((each.op != DIVISOR or sums > 1) and self.plainly(injective(Poly.of(each)))):
                    unit *= Scalar.of(each) ** -power
            relation = self.multiple(relation, Poly.of(unit))
            if relation.scalar.number is not None:
                self.multiple(relation, relation**-1)
                return
        scalar = relation.scalar
        ranked = sorted(scalar.atoms, key=lambda a: (a == prefer, a.op != "size", a.weight, a), reverse=True)
        outermost = [a for a in ranked if not any(a in m.inside(b) for b in ranked if b != a)]
        outermost = [a for a in outermost if not any(a in d.args[0].atoms for d, _ in scalar.divisors)]
        for each in outermost:
            powers = words.by_power(scalar, each)
            if (
                max(powers) == 1
                and (each.op != "size" or ranked[0].op == "size")
                and self.can_divide(powers[1])
            ):
                monic = self.multiple(relation, Poly.of(powers[1] ** -1))
                if each not in self.values:
                    self.values[each] = Poly.of(each) - monic
                    self.renew(each)
                    if each.op == "rank" and prefer is None:
                        self.learn(
                            *self.use(
                                axiom("rank-full" if self.values[each] else "rank-zero", A=each.args[0])
                            )
                        )
                    return
            if each.op == "root":
                break
        for each in outermost[:1]:
            powers = words.by_power(scalar, each)
            strong = self.can_divide(powers[max(powers)])
            if each not in self.powers or strong:
                self.renew(
                    each, self.multiple(relation, Poly.of(powers[max(powers)] ** -1)) if strong else relation
                )
                return
        self.weak.append(relation)
        return

    def renew(self, each: Atom, power_rule: Poly | None = None) -> None:
        """There is a new rule for this atom, so the equations that hold it may say something new."""
        stale = [self.powers.pop(other) for other, old in list(self.powers.items()) if each in old.atoms]
        if power_rule is not None:
            self.powers[each] = power_rule
        self.changed()
        for old in stale:
            self.relate(old)

    def next_round(self) -> None:
        self.round += 1
        self.failed.clear()
        self.normal.clear()
        rules = self.words.rules
        if all(self.holds(fact) for fact in self.problem.wanted if fact.kind == "exists"):
            # Once the limits are found, what was learnt on the way there only slows the search.
            self.facts = {fact: None for fact in self.facts if EPSILON not in fact.subject.free}
            for lead in [lead for lead in rules if EPSILON in rules[lead].free]:
                del rules[lead]
        weak = [rules.pop(lead) for lead in list(rules) if rules[lead].terms[lead] != UNIT]
        weak, self.weak = weak + self.weak, []
        for relation in weak:
            self.relate(relation)

    def known(self, kinds: Sequence[str], like: Poly | None = None) -> Iterator[Fact]:
        """The facts of these kinds, as they were stated and in normal form."""
        for fact in list(self.facts):
            if fact.kind in kinds and (like is None or like.shape == fact.subject.shape):
                yield fact
                if self.studying and not all(map(self.is_settled, fact.subject.atoms)):
                    continue
                normal = Fact(fact.kind, (self.simplify(fact.subject),))
                if (
                    normal not in self.facts
                    and not normal.is_evident
                    and self.use(by("rewrite", fact, normal.args))
                ):
                    self.learn(normal)
                    yield normal

    def bridge(self, found: Fact, wanted: Fact) -> None:
        if found.kind != "zero":
            return super().bridge(found, wanted)
        for sign in (1, -1):
            if found.subject.shape == wanted.subject.shape and self.is_zero(
                rest := wanted.subject - found.subject * Scalar.of(sign)
            ):
                self.combined(wanted.subject, [times(found.subject, Poly.of(sign)), times(rest)])
                return None
        self.learn(found)
        self.simplify(wanted.subject)
        return None


def simplified(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """The tactic of proving the same of the normal form."""
    normal = tuple(map(search.simplify, fact.args))
    if normal != fact.args and search.prove(Fact(fact.kind, normal)):
        yield by("rewrite", Fact(fact.kind, normal), fact.args)


def on_normal_forms(*tactics: Tactic) -> list[Tactic]:
    def guarded(tactic: Tactic) -> Tactic:
        def run(search: Simplifier, fact: Fact) -> Iterator[Step]:
            if search.simplify(fact.subject) == fact.subject:
                yield from tactic(search, fact)

        return wraps(tactic)(run)

    return [simplified, *map(guarded, tactics)]


def congruent(search: Simplifier, each: Atom) -> Iterator[Step]:
    """The theory of bringing an atom's arguments to normal form."""
    normal = tuple(map(search.simplify, each.args))
    if normal != each.args:
        yield by("congruence", each.op, each.args, normal)
