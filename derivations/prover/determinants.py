"""Bring determinants and ranks to a standard form."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.kernel import matrices as m
from derivations.kernel.facts import Fact, injective, positive
from derivations.kernel.matrices import Poly
from derivations.kernel.proof import Step
from derivations.kernel.scalars import UNIT, Atom, Scalar
from derivations.prover import order, words
from derivations.prover.inverses import corners
from derivations.prover.search import axiom, by
from derivations.prover.simplifier import Simplifier, congruent
from derivations.prover.written import written


def determinant(search: Simplifier, each: Atom) -> Iterator[Step]:
    matrix: Poly = each.args[0]
    # Its sign may be plain now, and not after it is rewritten.
    if matrix == matrix.T and search.plainly(positive(matrix)):
        search.learn(*search.use(axiom("det-positive", A=matrix)))
    for first, *rest in written(search.problem, matrix, "Product"):
        if first.shape == (right := m.product(rest)).shape:
            yield axiom("det-product", A=first, B=right)
    yield from congruent(search, each)
    if len(matrix.terms) == 1:
        yield from _of_word(matrix)
    for left, right in words.factorings(matrix):
        name = "det-product" if left.shape.is_square else "det-narrow"
        yield axiom(name, **dict(zip("AB" if left.shape.is_square else "UV", (left, right), strict=True)))
    for side in (matrix, matrix.T):
        if search.holds(Fact("upper triangular", (side,))):
            search.learn(*search.use(axiom("triangular-det", A=side)), prefer=each)
    if (halves := words.partition(matrix)) and words.partition(matrix.T):
        yield from _of_blocks(search, matrix, *halves)
    # Where both corners are invertible, the second formula tells how the two complements are related.
    for first, second in list(corners(search, matrix))[::-1]:
        search.learn(*search.use(axiom("schur-det", M=matrix, Q=first, R=second)), prefer=each)
    if letter := {2: "A", 3: "B", 4: "C"}.get(matrix.shape.rows.literal or 0):
        yield axiom(f"det-{matrix.shape.rows}", **{letter: matrix})
    if len(matrix.terms) > 1 and not search.is_gone(each):
        yield from _of_sum(search, each)
    yield axiom("det-transpose", A=matrix)


def _of_blocks(search: Simplifier, matrix: Poly, first: Poly, second: Poly) -> Iterator[Step]:
    """Zero off the diagonal, at once or after adding one row or column of blocks to the other."""
    one = m.identity(matrix.shape.rows)
    for q, r in ((first, second), (second, first)):
        if search.is_zero(r.T * matrix * q):
            yield axiom("block-triangular", M=matrix, Q=q, R=r)
    if search.round and first.shape == second.shape and not any(corners(search, matrix)):
        ways = []
        for shear in (
            a * b.T * Scalar.of(sign) for a, b in ((first, second), (second, first)) for sign in (1, -1)
        ):
            similar = (one + shear) * matrix * (one - shear)
            if search.is_zero(first.T * similar * second) or search.is_zero(second.T * similar * first):
                ways.append((one + shear, one - shear))
        if search.plainly(injective(below := second.T * matrix * first)):
            ways.append(
                (one + first * (first.T * (one - matrix) * first) * words.inverse(below) * second.T, one)
            )
        for left, right in ways[:1]:
            search.learn(*search.use(axiom("det-product", A=left * matrix, B=right)))
            yield axiom("det-product", A=left, B=matrix)


def _of_word(matrix: Poly) -> Iterator[Step]:
    [(word, factor)] = matrix.terms.items()
    if factor != UNIT:
        yield axiom("det-multiple", s=Poly.of(factor), A=Poly(matrix.shape, {word: UNIT}))
    elif len(word) == 1 and word[0].op in ("pinv", "root"):
        yield axiom("det-product", A=matrix, B=word[0].args[0] if word[0].op == "pinv" else matrix)
    elif len(word) == 1 and word[0].op == "kron":
        yield axiom("kron-det", S=word[0].args[0], W=word[0].args[1])


def _of_sum(search: Simplifier, each: Atom) -> Iterator[Step]:
    """Take out each invertible part in turn, and rotate what is left of `I + UV`.

    All of these are learnt, so that determinants which share one of the forms are seen to be related.
    """
    matrix: Poly = each.args[0]
    if matrix.terms.get(()) != UNIT:
        parts = words.terms(matrix)
        for part in (*parts, *(matrix - other for other in parts if len(parts) == 3)):
            if search.plainly(injective(part)):
                inner = search.simplify(words.inverse(part) * matrix)
                if inner.terms.get(()) == UNIT and len(inner.terms) <= len(parts):
                    search.learn(
                        *search.use(by("congruence", "det", (matrix,), (part * inner,))), prefer=each
                    )
                    search.learn(*search.use(axiom("det-product", A=part, B=inner)), prefer=each)
        return
    rest = matrix - m.identity(matrix.shape.rows)
    ways = list(words.factorings(rest))
    if any(m.waist(word) is not None for word in rest.terms):
        ways += [way for way in [words.outer_product(rest)] if way[0] * way[1] == rest]
    turned = [(_size(search.simplify(right * left)), left, right) for left, right in ways]
    if turned and (best := min(turned, key=lambda way: way[0]))[0] < _size(rest):
        yield axiom("det-rotation", U=best[1], V=best[2])
    if (scale := words.ratio(search.simplify(rest * rest), rest)) and search.can_divide(scale):
        yield axiom("det-idempotent", A=rest * scale**-1, s=Poly.of(scale))


def _size(poly: Poly) -> tuple[bool, int, list[tuple[int, int, m.Word]]]:
    return not poly.shape.is_scalar, len(poly.terms), sorted(map(words.order, poly.terms), reverse=True)


def rank(search: Simplifier, each: Atom) -> Iterator[Step]:
    matrix: Poly = each.args[0]
    yield from congruent(search, each)
    for side in (matrix, matrix.T):
        if side is not matrix:
            search.learn(*search.use(axiom("rank-transpose", A=matrix)))
        yield axiom("rank-injective", A=side)
        for left, right in words.factorings(side):
            yield axiom("rank-left-factor", A=left, B=right)
    word, factor = ((), matrix.terms[()]) if () in matrix.terms else words.lead(matrix)
    if matrix.shape.is_square:
        if (scale := words.ratio(search.simplify(matrix * matrix), matrix)) and search.can_divide(scale):
            search.learn(*search.use(axiom("rank-idempotent", S=matrix * scale**-1)))
            yield axiom("rank-multiple", s=Poly.of(scale), A=matrix * scale**-1)
        for weight in order.weights(search, matrix):
            if search.is_zero(search.simplify(matrix * weight) * matrix - matrix):
                search.learn(*search.use(axiom("rank-idempotent", S=weight * matrix)))
                yield axiom("rank-left-factor", A=weight, B=matrix)
    if factor != UNIT and search.can_divide(factor):
        yield axiom("rank-multiple", s=Poly.of(factor), A=matrix * factor**-1)
    for outer, weight in order.palindromes(search, word) if len(matrix.terms) == 1 else ():
        if search.plainly(positive(weight)):
            yield axiom("rank-gram", S=weight, A=outer)
    for first, second in corners(search, matrix):
        yield axiom("schur-rank", M=matrix, Q=first, R=second)
    # Each further block nests one more pseudo-inverse, so simpler ways get the first rounds.
    for side in (matrix, matrix.T):
        if (search.round > 1 or len(matrix.terms) == 2) and (halves := words.partition(side.T)):
            yield axiom("block-rank", Z=side, Q=halves[0], R=halves[1])
    if (letter := words.single(matrix)) and letter.op == "kron":
        yield axiom("kron-rank", A=letter.args[0], B=letter.args[1])
    if matrix.terms.get(()) == UNIT:
        for left, right in words.factorings(matrix - m.identity(matrix.shape.rows)):
            if _size(search.simplify(right * left)) < _size(left * right):
                yield axiom("rank-rotation", A=left, V=right)
    if any(
        other.op == "pinv" and other.args[0] in (matrix, matrix.T)
        for other in (*search.studied, *matrix.atoms)
    ):
        yield axiom("rank-trace", A=matrix)
    if letter and letter.op == "pinv":
        yield axiom("rank-trace", A=matrix)


def rank_bounds(_: Simplifier, subject: Poly) -> Iterator[Step]:
    for matrix in (each.args[0] for each in subject.atoms if each.op == "rank"):
        yield axiom("rank-bounds", A=matrix)
        yield from product_bounds(matrix)
        if len(parts := words.terms(matrix)) > 1:
            yield axiom("rank-sum", A=parts[0], C=matrix - parts[0])


def product_bounds(matrix: Poly) -> Iterator[Step]:
    for left, right in words.factorings(matrix):
        yield axiom("rank-product", A=left, B=right)
        for middle, last in ((m.identity(right.shape.rows), right), *words.factorings(right)):
            yield axiom("rank-frobenius", A=left, B=middle, D=last)
