"""What is known of an inverse or pseudo-inverse, and how to show that a matrix has full column rank."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.kernel import matrices as m
from derivations.kernel.facts import Fact, injective, positive
from derivations.kernel.matrices import Poly
from derivations.kernel.proof import Step
from derivations.kernel.scalars import UNIT, Atom
from derivations.prover import words
from derivations.prover.search import axiom, by, guess
from derivations.prover.simplifier import Simplifier, congruent, on_normal_forms
from derivations.prover.spectra import spectral
from derivations.prover.written import written

HEAVIEST_SQUARED = 400


def pseudo_inverse(search: Simplifier, letter: Atom) -> Iterator[Step]:
    matrix: Poly = letter.args[0]
    if matrix.shape.is_square and search.tentatively(injective(matrix)):
        yield from _by_structure(search, letter, matrix)
        yield axiom("inverse", A=matrix)
        return
    yield from congruent(search, letter)
    yield from _of_tensor(matrix)
    if not matrix.shape.is_square:
        for side in (matrix, matrix.T):
            if words.is_column(side) or search.tentatively(injective(side)):
                yield axiom("pinv-gram", U=side)
    elif (scale := words.ratio(search.simplify(matrix * matrix), matrix)) and search.can_divide(scale):
        yield axiom("penrose-unique", U=matrix, V=matrix * scale**-2)
    for left, right in words.factorings(matrix):
        if search.plainly(injective(left)) and search.plainly(injective(right.T)):
            yield axiom("penrose-unique", U=matrix, V=_left_inverse_of(right.T).T * _left_inverse_of(left))
    # Where the claim gives its value, that is checked by uniqueness, and its own equations are only noise.
    uses = [
        word
        for word in search.problem.wanted[-1].subject.terms
        if letter in word or m.transposed(letter) in word
    ]
    if search.round < 4 and len(matrix.atoms) > 1 and [len(word) for word in uses] == [1]:
        return
    yield axiom("penrose", U=matrix)
    if matrix.shape.is_square and not matrix.shape.is_scalar:
        gaps = [each.subject for each in search.known(["nonnegative", "positive"], matrix)]
        parts = [matrix - gap for gap in gaps if gap != matrix and gap.terms.keys() >= matrix.terms.keys()]
        for part in parts + (words.terms(matrix) if 1 < len(matrix.terms) <= 3 else []):
            yield axiom("range", A=part, B=matrix)
    for left, right in words.factorings(matrix):
        if left == right.T:
            yield axiom("pinv-gram", U=right)


def _left_inverse_of(matrix: Poly) -> Poly:
    return words.inverse(matrix) if matrix.shape.is_square else words.inverse(matrix.T * matrix) * matrix.T


def _of_tensor(matrix: Poly) -> Iterator[Step]:
    if len(matrix.terms) == 1:
        [(word, factor)] = matrix.terms.items()
        if len(word) == 1 and factor != UNIT:
            yield axiom("pinv-multiple", s=Poly.of(factor), U=Poly.of(word[0]))
        elif len(word) == 1 and word[0].op == "kron":
            yield axiom("kron-pinv", A=word[0].args[0], B=word[0].args[1])


def inverse_is(matrix: Poly, value: Poly) -> Step:
    return axiom("inverse-unique", A=matrix, B=value)


def _of_product(search: Simplifier, letter: Atom, matrix: Poly) -> Iterator[Step]:
    """Scalars, inverses and square factors come out."""
    if matrix.shape.is_scalar:
        return
    if len(matrix.terms) == 1:
        [(bare, factor)] = matrix.words()
        search.learn(*search.use(axiom("injective-scale", s=Poly.of(factor), A=bare)))
        if words.inverse(matrix) != Poly.of(letter):
            yield inverse_is(matrix, words.inverse(matrix))
        yield from _of_tensor(matrix)
    for left, right in words.factorings(matrix):
        if left.shape.is_square and not left.shape.is_scalar:
            search.learn(*search.use(axiom("injective-factor", A=left, B=right)))
            search.learn(*search.use(axiom("injective-factor", A=right.T, B=left.T)))
            if search.prove(injective(left)):
                yield inverse_is(matrix, words.inverse(right) * words.inverse(left))


def _by_structure(search: Simplifier, letter: Atom, stated: Poly) -> Iterator[Step]:
    """Formulas that completion would find late or never: for blocks, rank-one updates and special letters."""
    yield from _of_product(search, letter, stated)
    matrix = search.simplify(stated)
    if len(matrix.terms) < len(stated.terms) or (len(matrix.terms) == 1 and matrix.weight < stated.weight):
        yield from congruent(search, letter)
    special = any(each.op in ("slice", "kron", "diagonal") for each in matrix.atoms)
    rank_one = not matrix.shape.is_scalar and any(m.waist(word) is not None for word in matrix.terms)
    if not special and not rank_one:
        return
    yield from congruent(search, letter)
    if (spectrum := spectral(search, matrix)) and all(
        search.can_divide(each.scalar) for each in spectrum[:2]
    ):
        yield inverse_is(matrix, spectrum.mapped(words.inverse))
    explicit = all(
        each.op == "slice" or m.transposed(each).op == "slice" for word in matrix.terms for each in word
    )
    if explicit and (name := {2: "A", 3: "B"}.get(matrix.shape.rows.literal or 0)):
        search.learn(*search.use(axiom("det-nonzero", A=matrix)))
        yield axiom(f"inverse-{matrix.shape.rows}", **{name: matrix})
    for first, second in corners(search, matrix):
        search.learn(*search.use(axiom("schur-invertible", M=matrix, Q=first, R=second)))
        yield axiom("schur-inverse", M=matrix, Q=first, R=second)
    if rank_one:
        column, row = words.outer_product(matrix)
        if search.prove(injective(rest := matrix - column * row)):
            search.learn(*search.use(axiom("update-invertible", A=rest, U=column, V=row)))
            yield axiom("woodbury", A=rest, U=column, V=row)
    if entry := diagonal_entry(matrix):
        value, index = entry
        position = m.unit(index)
        search.use(axiom("injective-product", A=matrix, B=position))
        search.learn(*search.use(axiom("injective-factor", A=position, B=value)))
        yield inverse_is(matrix, m.diagonal(value**-1, index))


def diagonal_entry(matrix: Poly) -> tuple[Poly, Atom] | None:
    """The entry at a generic index, if the matrix is plainly diagonal."""
    if any(matrix.terms) and all([each.op for each in word] in ([], ["diagonal"]) for word in matrix.terms):
        index = m.fresh_index(matrix.shape.rows, matrix.free)
        return m.unit(index).T * matrix * m.unit(index), index
    return None


def corners(search: Simplifier, matrix: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Each half of a square block matrix whose diagonal block is invertible, with the other half."""
    halves = words.partition(matrix)
    if halves and matrix.shape.is_square and words.partition(matrix.T):
        for first, second in (halves, halves[::-1]):
            if search.prove(injective(first.T * matrix * first)):
                yield first, second


def _as_written(search: Simplifier, fact: Fact) -> Iterator[Step]:
    for factors in written(search.problem, fact.subject, "Product"):
        narrow = any(not each.shape.is_square for each in factors)
        if narrow and fact.subject.shape.is_square:
            yield axiom("definite", A=fact.subject)
        elif all(search.prove(injective(each)) for each in factors):
            so_far = factors[0]
            for each in factors[1:]:
                if each.shape.is_scalar or so_far.shape.is_scalar:
                    scalar, other = (each, so_far) if each.shape.is_scalar else (so_far, each)
                    search.use(axiom("injective-multiple", s=scalar, A=other))
                else:
                    search.use(axiom("injective-product", A=so_far, B=each))
                so_far *= each


def _known(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """It is a multiple, or the right factor, of something of full column rank."""
    subject = fact.subject
    for known in search.known(["injective"], subject if subject.shape.is_scalar else None):
        for other in (known.subject, known.subject.T)[: 1 + known.subject.shape.is_square]:
            if search.holds(fact) or other.shape.cols is not subject.shape.cols or subject.shape.is_scalar:
                continue
            if (scale := words.ratio(subject, other)) and search.prove(injective(other)):
                yield axiom("injective-multiple", s=Poly.of(scale), A=other)
            yield from _right_factor(search, subject, other)


def _right_factor(search: Simplifier, subject: Poly, whole: Poly) -> Iterator[Step]:
    if len(subject.terms) == 1 and (word := next(iter(subject.terms))) and subject.terms[word] == UNIT:
        left = words.without_suffix(whole, word)
        if len(left.terms) == len(whole.terms) and search.prove(injective(whole)):
            yield axiom("injective-factor", A=left, B=subject)


def _scalar(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject = fact.subject
    if not subject.shape.is_scalar or not subject:
        return
    number, powers = subject.scalar.factors
    each, power = powers[0]
    first = Poly.of(each)
    if power < 0 and first * subject == Poly.of(1):
        yield axiom("injective-factor", A=first, B=subject)
    elif subject != first:
        part = first ** (power if len(powers) > 1 or number != 1 else power // 2)
        yield axiom("injective-multiple", s=part, A=subject * part**-1)
    elif each.op == "det":
        yield axiom("det-nonzero", A=each.args[0])
    elif each.op == "power" and (size := words.as_size(each.args[1])):
        yield axiom("power-nonzero", a=each.args[0], k=size)
    if subject == first:
        yield axiom("definite", A=subject)
        if len(subject.scalar.terms) > 1 and search.use(axiom("definite", A=-subject)):
            yield axiom("injective-multiple", s=Poly.of(-1), A=-subject)


def _matrix(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject = fact.subject
    if subject.shape.is_scalar or not subject:
        return
    word, factor = words.lead(subject)
    if len(subject.terms) == 1 and factor != UNIT:
        yield axiom("injective-multiple", s=Poly.of(factor), A=Poly(subject.shape, {word: UNIT}))
        return
    match words.single(subject):
        case Atom(op="pinv" | "root") as letter if subject.shape.is_square:
            undo = letter.args[0] if letter.op == "pinv" else subject
            yield axiom("injective-factor", A=undo, B=subject)
        case Atom(op="kron") as letter:
            yield axiom("kron-injective", A=letter.args[0], B=letter.args[1])
        case Atom(op="index" | "slice" | "ones"):
            yield axiom("injective-factor", A=subject.T, B=subject)
    if entry := diagonal_entry(subject):
        yield by("over_index", "diagonal", injective(entry[0]), entry[1])
    if subject.shape.is_square and search.is_zero(subject - subject.T):
        yield axiom("definite", A=subject)
    elif subject.shape.is_square:
        yield axiom("injective-square", S=subject.T)
    for left, right in words.factorings(subject):
        yield axiom("injective-product", A=left, B=right)
    for half in words.blocks(subject) or ():
        if not subject.shape.is_square:
            yield axiom("injective-factor", A=half.T, B=subject)


def _left_inverse(search: Simplifier, fact: Fact) -> Iterator[Step]:
    """Some equation says that a multiple of it is a constant."""
    subject = fact.subject
    if len(subject.terms) != 1 or subject.shape.is_scalar:
        return
    for relation in list(search.words.rules.values()):
        if () in relation.terms and relation.shape.cols is subject.shape.cols:
            yield from _right_factor(
                search, subject, relation - Poly(relation.shape, {(): relation.terms[()]})
            )
    [word] = subject.terms
    for each in list(search.values) if words.is_column(subject) else ():
        for closed in (each.args, m.reverse(each.args)) if each.op == "trace" else ():
            if len(closed) > len(word) and closed[-len(word) :] == word:
                yield axiom("injective-factor", A=m.spelt(closed[: -len(word)]), B=subject)


@guess
def _by_gram_or_determinant(search: Simplifier, fact: Fact) -> Iterator[Step]:
    subject = fact.subject
    if subject.shape.is_scalar or not subject:
        return
    symmetric = subject.shape.is_square and search.is_zero(subject - subject.T)
    if not subject.shape.is_square or (
        not symmetric and len(subject.terms) > 1 and subject.weight < HEAVIEST_SQUARED
    ):
        yield axiom("injective-factor", A=subject.T, B=subject)
    if subject.shape.is_square and not symmetric and len(subject.terms) > 1:
        yield axiom("definite-part", A=subject)
    if symmetric and search.use(axiom("definite", A=-subject)):
        yield axiom("injective-multiple", s=Poly.of(-1), A=-subject)
    if subject.shape.is_square and search.round and (len(subject.terms) <= 3 or words.partition(subject)):
        yield axiom("det-invertible", A=subject)


def _transpose_known(search: Simplifier, fact: Fact) -> Iterator[Step]:
    if fact.subject.shape.is_square:
        if search.holds(injective(fact.subject.T)):
            yield axiom("injective-square", S=fact.subject.T)
        if search.holds(positive(fact.subject)):
            yield axiom("definite", A=fact.subject)


INJECTIVE = [
    _transpose_known,
    _as_written,
    _known,
    *on_normal_forms(_scalar, _matrix, _left_inverse, _by_gram_or_determinant),
]
