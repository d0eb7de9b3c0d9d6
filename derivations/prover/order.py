"""Show that a matrix is semidefinite or definite, by writing it as a sum of squares `Z'WZ`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, permutations
from typing import cast

from derivations.kernel import matrices as m
from derivations.kernel.facts import EPSILON, Fact, injective, nonnegative, positive
from derivations.kernel.matrices import Poly, Word
from derivations.kernel.proof import Step
from derivations.kernel.scalars import UNIT, Atom, Scalar
from derivations.prover import words
from derivations.prover.inverses import corners, diagonal_entry
from derivations.prover.search import axiom, by, guess
from derivations.prover.simplifier import Simplifier
from derivations.prover.spectra import spectral
from derivations.prover.written import written

ORDERS = ("positive", "nonnegative")
MOST_TERMS_TO_SQUARE = 24
MOST_TERMS_TO_PAIR = 5


def square(kind: str, outer: Poly, weight: Poly) -> Step:
    return axiom(f"congruence-{kind}", A=weight, Z=outer)


def scaled(kind: str, scale: Poly, matrix: Poly) -> Step:
    return axiom(f"scale-{kind}", s=scale, A=matrix)


def parted(search: Simplifier, fact: Fact, part: Poly) -> Iterator[Step]:
    """This part and the rest are both semidefinite, and one of them definite if need be."""
    rest = fact.subject - part
    if search.prove(nonnegative(part)) and (fact.kind == "positive" or search.prove(nonnegative(rest))):
        if fact.kind == "positive" and search.prove(nonnegative(rest)):
            yield axiom("sum-positive", A=rest, B=part)
        yield axiom(f"sum-{fact.kind}", A=part, B=rest)


def less_square(search: Simplifier, fact: Fact, outer: Poly, weight: Poly) -> Iterator[Step]:
    """Take away a square, if that leaves less than there was."""
    part = outer.T * weight * outer
    part = m.trace(part) if fact.subject.shape.is_scalar else part
    rest = search.simplify(fact.subject - part)
    if len(words.terms(rest)) >= len(words.terms(fact.subject)) and rest.weight >= fact.subject.weight:
        return
    for kind in ORDERS[fact.kind == "nonnegative" :]:
        found = search.use(square(kind, outer, weight))
        if found and found[0].subject != part:
            search.use(axiom(f"trace-{kind}", A=found[0].subject))
    if fact.kind == "positive" and fact.subject.shape.is_scalar and not search.holds(positive(part)):
        search.use(axiom("trace-of-nonzero", A=weight, Z=outer))
    if search.holds(nonnegative(part)):
        yield from parted(search, fact, part)


def already(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject = fact.subject
    if fact.kind == "nonnegative" and search.holds(positive(subject)):
        yield axiom("definite", A=subject)
    if fact.kind == "positive" and search.holds(injective(subject)):
        yield axiom("semidefinite-invertible", A=subject)


def as_written(search: Simplifier, fact: Fact) -> Iterator[Step]:
    for factors in written(search.problem, fact.subject, "Product"):
        scalars = [each for each in factors if each.shape.is_scalar]
        matrices = [each for each in factors if not each.shape.is_scalar]
        if scalars and matrices:
            yield scaled(fact.kind, m.product(scalars), m.product(matrices))
        for at in range(len(matrices) // 2 if not scalars else 0, 0, -1):
            outer = m.product(matrices[-at:])
            if (mirror := m.product(matrices[:at])).shape == outer.T.shape and search.is_zero(
                mirror - outer.T
            ):
                yield square(fact.kind, outer, m.product([m.identity(outer.shape.rows), *matrices[at:-at]]))
                break
    for first, *_ in written(search.problem, fact.subject, "Sum"):
        with search.fuelled(0):
            steps = list(parted(search, fact, first))
        yield from steps
    for [matrix] in written(search.problem, fact.subject, "tr"):
        yield axiom(f"trace-{fact.kind}", A=matrix)


def known(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject = fact.subject
    for other in search.known(ORDERS[: 1 + (fact.kind == "nonnegative")], subject):
        if other == fact:
            return
        if other.subject == subject:
            yield axiom("definite", A=subject)
        elif (scale := words.ratio(subject, other.subject)) and _is_simpler(scale, subject):
            yield scaled(fact.kind, Poly.of(scale), other.subject)


def _is_simpler(scale: Scalar, subject: Poly) -> bool:
    """Whether it is progress to take this factor out."""
    if not subject.shape.is_scalar:
        return True
    whole = subject.scalar
    smaller = len(scale.atoms) + len(scale.terms) < len(whole.atoms) + len(whole.terms)
    return smaller and scale.denominators.keys() <= whole.denominators.keys()


def palindromes(search: Simplifier, word: Word) -> Iterator[tuple[Poly, Poly]]:
    """Each `Z` and `W` with the word equal to `Z'WZ`, the longest `Z` first."""
    depth = 0
    while depth < len(word) // 2 and _is_mirror(search, word[depth], word[-1 - depth]):
        depth += 1
    for at in range(depth, 0, -1):
        yield m.spelt(word[-at:]), m.spelt(word[at:-at], word[-at].shape.rows)


def _is_mirror(search: Simplifier, a: Atom, b: Atom) -> bool:
    return a == m.transposed(b) or (
        a.shape == b.shape.transposed and search.is_zero(Poly.of(a) - Poly.of(b).T)
    )


def one_word(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject, kind = fact.subject, fact.kind
    if subject.shape.is_scalar or len(subject.terms) != 1:
        return
    [(word, factor)] = subject.terms.items()
    if factor != UNIT:
        bare = Poly(subject.shape, {word: UNIT})
        if search.prove(Fact(kind, (Poly.of(factor),))):
            yield scaled(kind, Poly.of(factor), bare)
        elif factor != -UNIT:
            yield scaled(kind, -Poly.of(factor), -bare)
        return
    for outer, weight in palindromes(search, word):
        yield square(kind, outer, weight)
    match word[0].op if len(word) == 1 else None:
        case "pinv":
            yield square(kind, subject, word[0].args[0])
        case "root" | "kron" if kind == "positive":
            yield axiom("semidefinite-invertible", A=subject)
        case "root":
            yield axiom("root", A=word[0].args[0])
        case "kron":
            yield axiom("kron-nonnegative", S=word[0].args[0], W=word[0].args[1])
        case "hadamard":
            yield axiom(f"hadamard-{kind}", A=word[0].args[0], B=word[0].args[1])
    if len(word) == 2 and word[0].shape.is_square and kind == "nonnegative":
        yield axiom("commuting-product", A=Poly.of(word[0]), B=Poly.of(word[1]))


def term_by_term(search: Simplifier, fact: Fact) -> Iterator[Step]:
    parts = words.terms(fact.subject)
    if len(parts) > 1 and all(search.plainly(nonnegative(part)) for part in parts):
        strict = fact.kind == "nonnegative" or None
        first = next((part for part in parts if strict or search.plainly(positive(part))), None)
        if first is not None:
            yield axiom(f"sum-{fact.kind}", A=first, B=fact.subject - first)


def by_structure(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """Diagonal and block matrices, and those whose terms share their outer factors."""
    subject = fact.subject
    if subject.shape.is_scalar:
        return
    if entry := diagonal_entry(subject):
        yield by("over_index", "diagonal", Fact(fact.kind, (entry[0],)), entry[1])
    if () in subject.terms and len(subject.terms) > 1:
        below = Poly(subject.shape, {(): subject.terms[()]}) - subject
        if not set(m.trace(below).atoms).isdisjoint(subject.terms[()].atoms):
            search.learn(*search.use(axiom("below-trace", A=below)))
    if len(subject.terms) < 2:
        return
    prefix, suffix = words.common_prefix(subject), words.common_prefix(subject.T)
    for at in range(min(len(prefix), len(suffix), min(map(len, subject.terms)) // 2), 0, -1):
        outer = m.reverse(suffix[:at])
        if all(_is_mirror(search, a, b) for a, b in zip(prefix[:at], outer[::-1], strict=True)):
            inner = words.without_suffix(words.without_prefix(subject, prefix[:at]), outer)
            yield square(fact.kind, m.spelt(outer), inner)
    for first, second in corners(search, subject):
        yield axiom(f"schur-{fact.kind}", M=subject, Q=first, R=second)


def by_spectrum(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """`a (I - P) + b P`. It is definite if it is semidefinite and has an inverse."""
    subject = fact.subject
    if len(subject.terms) > 1 and (spectrum := spectral(search, subject)):
        off, on, projector = spectrum
        if fact.kind == "nonnegative":
            search.use(scaled(fact.kind, off, spectrum.complement))
            search.use(scaled(fact.kind, on, projector))
            if search.holds(nonnegative(off * spectrum.complement)) and search.holds(
                nonnegative(on * projector)
            ):
                yield axiom("sum-nonnegative", A=off * spectrum.complement, B=on * projector)
        elif search.prove(positive(off)) and search.prove(positive(on)):
            search.use(axiom("injective-factor", A=spectrum.mapped(words.inverse), B=subject))
            yield axiom("semidefinite-invertible", A=subject)


def weights(search: Simplifier, subject: Poly) -> Iterator[Poly]:
    """Definite matrices that have to do with this one, and are of its shape."""
    inverses = [Poly.of(each) for each in subject.atoms if each.op in ("pinv", "symmetric")]
    for each in (*inverses, *(m.spelt(word) for word in subject.terms if len(word) > 1)):
        if each.shape == subject.shape and search.plainly(positive(each)):
            yield words.inverse(each)


def projection(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """`GWG` is a multiple of `G`."""
    subject = fact.subject
    if (
        fact.kind == "nonnegative"
        and not subject.shape.is_scalar
        and 0 < len(subject.terms) <= MOST_TERMS_TO_SQUARE
    ):
        for weight in chain(
            [m.identity(subject.shape.rows)], weights(search, subject) if search.fuel else ()
        ):
            squared = search.simplify(search.simplify(subject * weight) * subject)
            if scale := words.ratio(squared, subject):
                if all(search.plainly(injective(Poly.of(each))) for each in scale.denominators):
                    yield axiom("projection", A=subject, B=weight, s=Poly.of(scale))


def _is_worth_a_guess(search: Simplifier, subject: Poly) -> bool:
    return not subject.shape.is_scalar and len(subject.terms) > 1 and search.is_zero(subject - subject.T)


def _squares(search: Simplifier, subject: Poly) -> Iterator[tuple[Word, Poly, Poly]]:
    """Each term as `Z'WZ`, with its coefficient in `W`."""
    for word in sorted(subject.terms, key=words.order):
        whole = (m.identity(subject.shape.rows), m.spelt(word, subject.shape.rows))
        for outer, weight in (*palindromes(search, word), whole):
            yield word, outer, weight * subject.terms[word]


def _negative_inverses(search: Simplifier, subject: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Each `B` and definite `C` for which `-B'C^-1 B` is a term."""
    for _, outer, weight in _squares(search, subject):
        [(word, factor)] = weight.terms.items()
        if (not word or (len(word) == 1 and word[0].op == "pinv")) and search.plainly(
            positive(-Poly.of(factor))
        ):
            inner = word[0].args[0] if word else m.identity(weight.shape.rows)
            yield outer, inner * (-factor) ** -1


@guess
def completed_square(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """Gather the cross terms of one square, or take from it its projection on what is being subtracted."""
    subject = fact.subject
    if not _is_worth_a_guess(search, subject):
        return
    for word, outer, weight in _squares(search, subject):
        [(middle, factor)] = weight.terms.items()
        if not search.plainly(nonnegative(weight)) or not search.can_divide(factor):
            continue
        start = word[: len(word) - len(next(iter(outer.terms)))]
        cross = words.without_prefix(subject, start)
        for part in (cross, _one_sided(search, cross, start)) if start and len(cross.terms) > 1 else ():
            yield from less_square(search, fact, part * factor**-1, weight)
        bare = Poly(weight.shape, {middle: UNIT})
        if middle and start != middle and search.plainly(positive(bare)):
            cross = words.without_prefix(subject, start[: -len(middle)])
            yield from less_square(search, fact, words.inverse(weight) * cross, weight)
        for _, inner in _negative_inverses(search, subject):
            for basis, metric in (pair for each in inner.terms for pair in palindromes(search, each)):
                if basis.shape.rows is outer.shape.rows:
                    gram = basis.T * metric * basis
                    onto = basis * words.inverse(gram) * basis.T
                    if search.plainly(injective(gram)):
                        projector = onto * bare if metric == bare else metric * onto
                        yield from less_square(search, fact, outer - projector * outer, weight)


def squares_in(search: Simplifier, subject: Poly) -> Iterator[tuple[Poly, Poly, Scalar]]:
    """Each `Z`, `W` and `c` for which `c Z'WZ`, or for a scalar its trace, is a term."""
    found: list[tuple[Poly, Poly, Scalar]] = []
    if not subject.shape.is_scalar:
        found = [
            (outer, bare, factor)
            for _, outer, weight in _squares(search, subject)
            for bare, factor in weight.words()
        ]
    for each in subject.atoms if subject.shape.is_scalar else ():
        factor = words.by_power(subject.scalar, each).get(1, UNIT)
        for turn in words.turns(each.args) if each.op == "trace" else ():
            found += [(outer, weight, factor) for outer, weight in palindromes(search, turn)]
        if each.op == "sum" and each.args[1].op == "index":
            body, index = each.args
            for entry in (Poly.of(a) for a, power in next(iter(body.scalar.terms)) if power >= 2):
                found.append(
                    (m.total(m.unit(index) * entry, index), m.diagonal(body * entry**-2, index), factor)
                )
    for outer, weight, factor in found:
        yield outer, weight, factor
        # An inverse is a square in the metric of its own matrix.
        if (letter := words.single(weight)) and letter.op == "pinv" and letter.shape.is_square:
            yield weight * outer, letter.args[0], factor


@guess
def paired(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """The square of the sum or difference of two things whose own squares are here."""
    subject = fact.subject
    if len(words.terms(subject)) <= MOST_TERMS_TO_PAIR and (
        subject.shape.is_scalar or _is_worth_a_guess(search, subject)
    ):
        found = list(squares_in(search, subject))
        for (a, weight, factor), (b, other, _) in permutations(found, 2):
            if weight == other and a.shape == b.shape and search.plainly(nonnegative(weight * factor)):
                for outer in (a - b, a + b):
                    yield from less_square(search, fact, outer, weight * factor)
        for outer, weight, factor in found if subject.shape.is_scalar else ():
            if outer.shape.is_square and outer != outer.T and weight == m.identity(weight.shape.rows):
                for part in (outer - outer.T, outer + outer.T):
                    yield from less_square(search, fact, part, weight * factor * Scalar.of(2) ** -1)


@guess
def on_complement(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """One term is definite on a subspace, and the rest on its orthogonal complement."""
    subject = fact.subject
    if fact.kind == "positive" and _is_worth_a_guess(search, subject):
        for _, outer, weight in _squares(search, subject):
            [word] = outer.terms
            for relation in list(search.words.rules.values()) if word else ():
                if len(relation.terms) == 1 and (other := words.without_prefix(relation, word)):
                    yield axiom("finsler", Q=outer.T, R=other, W=weight, A=subject - outer.T * weight * outer)


def nearby(search: Simplifier, fact: Fact) -> Iterator[Step]:
    if EPSILON in fact.subject.free and fact.kind != "nonnegative":
        yield by("nearby", fact)


def _one_sided(search: Simplifier, cross: Poly, start: Word) -> Poly:
    """Without the terms that are squares in their own right, bar the shortest."""
    shortest = min(cross.terms, key=words.order)
    kept = {
        w: c
        for w, c in cross.terms.items()
        if w == shortest or not search.is_zero(m.spelt(start + w) - m.spelt(start + w).T)
    }
    return Poly(cross.shape, kept)


@guess
def swapped(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """`A - B'C^-1 B` has the sign of `C - B A^-1 B'`."""
    subject = fact.subject
    for outer, inner in _negative_inverses(search, subject) if _is_worth_a_guess(search, subject) else ():
        rest = search.simplify(subject + outer.T * words.inverse(inner) * outer)
        if search.plainly(positive(rest)):
            yield axiom(f"swap-{fact.kind}", A=rest, B=outer, C=inner)


@guess
def cleared(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """Multiply on both sides by what an outer inverse undoes."""
    subject = fact.subject
    starts = (
        dict.fromkeys(word[0] for word in subject.terms if word) if _is_worth_a_guess(search, subject) else ()
    )
    for letter in starts:
        if (
            letter.op == "pinv"
            and letter.shape.is_square
            and search.plainly(injective(undo := letter.args[0]))
        ):
            inner = search.simplify(search.simplify(undo * subject) * undo.T)
            if letter not in inner.atoms:
                yield square(fact.kind, Poly.of(letter).T, inner)


@guess
def less_known(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """Cancel a term that is in the way with a multiple of a known inequality."""
    subject = fact.subject
    parts = words.terms(subject)
    bad = [part for part in parts if not search.plainly(nonnegative(part))]
    target = max(bad or parts, key=lambda part: part.weight, default=None)
    for other in [each.subject for each in search.known(ORDERS, subject)] if target else ():
        if subject.shape.is_scalar and set(other.atoms).isdisjoint(subject.atoms):
            continue
        for part in words.terms(other):
            scale = words.ratio(cast(Poly, target), part)
            if not scale or (scale.atoms and not part.weight) or not _is_simpler(scale, subject):
                continue
            for kind in ORDERS:
                with search.fuelled(0):
                    search.use(scaled(kind, Poly.of(scale), other))
            if search.holds(nonnegative(other * scale)):
                yield from parted(search, fact, other * scale)


@guess
def by_squares(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """Compare the squares of two sides, to be rid of a root."""
    subject = fact.subject
    if any(each.op == "root" for each in subject.atoms):
        good = m.add(
            subject.shape, (part for part in words.terms(subject) if search.plainly(nonnegative(part)))
        )
        if good and good != subject:
            yield axiom(f"squares-{fact.kind}", A=good, B=good - subject)


@guess
def invertible(search: Simplifier, fact: Fact) -> Iterator[Step]:
    if fact.kind == "positive":
        yield axiom("semidefinite-invertible", A=fact.subject)
