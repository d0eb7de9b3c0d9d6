"""Why a step holds, read off its certificate and off the work that the normal form did for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from blueproof.explaining.certificates import Trail
from blueproof.explaining.records import Phrase, Reason, listed
from blueproof.explaining.writing import MINUS_ONE, Unwritable, Writer, length, product
from derivations.kernel import axioms
from derivations.kernel import matrices as m
from derivations.kernel.facts import Fact
from derivations.kernel.lowering import Lowering
from derivations.kernel.matrices import Poly
from derivations.kernel.proof import Proved, Step
from derivations.kernel.scalars import Rejected, variable
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Goal
from derivations.syntax.substitution import written

LONGEST_QUOTED = 60

# The kernel's rules in words. One that is missing here is given by its name.
RULES = {
    "taylor": "take the limit, where every inverse still exists",
    "minimum": "complete the square: every other point does worse",
    "normal": "an affine function of normal vectors is normal",
    "chi_square": "an idempotent quadratic form in standard normals is chi-square",
    "independent": "they depend on uncorrelated normal vectors",
    "student": "a standard normal over the root of an independent chi-square per degree of freedom",
    "fisher": "a ratio of independent chi-squares, each per degree of freedom",
    "support": "a random vector varies only within the range of its variance",
    "over_index": "what holds of each term holds of them all",
}
# The axioms that are better said than shown. Any other is quoted as a formula.
AXIOMS = {
    "congruence-nonnegative": "a square, with a semidefinite weight, is semidefinite",
    "congruence-positive": "a square of full rank, with a definite weight, is definite",
    "sum-nonnegative": "semidefinite terms have a semidefinite sum",
    "sum-positive": "definite plus semidefinite is definite",
    "scale-nonnegative": "a nonnegative factor keeps the sign",
    "scale-positive": "a positive factor keeps the sign",
    "injective-product": "a product keeps full column rank",
    "dimension": "projections on orthogonal complements add up to the identity",
    "partition": "work block by block",
    "projection": "a symmetric matrix that is a multiple of its own square is semidefinite",
    "inverse-unique": "its product with the matrix is the identity",
    "schur-det": "the determinant by blocks, with a Schur complement",
    "root": "a square root is nonnegative, and squares to its argument",
    "injective-factor": "the right factor of a product of full column rank has full column rank",
    "penrose": "the Penrose equations",
    "penrose-unique": "it satisfies the equations that define the pseudo-inverse",
    "schur-inverse": "invert by blocks, with a Schur complement",
    "woodbury": "Woodbury's identity",
}
# These restate a fact more than they use one.
UNSPOKEN = ("definite", "injective-square")
# What the normal form works out, by the kind or function of the node that asks for it.
OPERATIONS = {
    "E": "take the expectation",
    "Var": "work out the variance",
    "Cov": "work out the covariance",
    **dict.fromkeys(("grad", "hess", "jac"), "differentiate"),
    "At": "substitute",
    "Summation": "a sum over an index is a product of matrices",
    "Block": "work block by block",
    "kron": "the rules of the Kronecker product",
    "vec": "the rules of vec",
}
# What is worth saying only if nothing else is: the operation stays, or is a mere matter of notation.
LAWS = OPERATIONS | {
    "E": "the rules of the expectation",
    **dict.fromkeys(("Var", "Cov"), "the rules of variances and covariances"),
    **dict.fromkeys(("grad", "hess", "jac"), "the rules of derivatives"),
    "tr": "the trace is linear and cyclic",
    "norm": "a squared norm is an inner product",
    **dict.fromkeys(("diag", "hadamard", "Entry"), "work entry by entry"),
}


def moves(proof: Proved) -> int:
    """How many elementary moves a proved step takes: the number of its reasons, and at least 1.

    A move is the use of one assumption, inverse, law or lemma, wherever it applies, or one kind of routine
    work, such as multiplying out or taking an expectation.

    >>> from derivations.prover import prove
    >>> from derivations.syntax.reader import read
    >>> [claim] = read("let A, B : n x n\\nclaim: A^-1 A B B^-1 = B B^-1 = I").claims
    >>> [moves(prove(goal)) for goal in claim.goals]
    [1, 1, 2]
    """
    return len(reasons(Trail(proof)))


def reasons(trail: Trail, labels: Mapping[Goal, str] | None = None) -> tuple[Reason, ...]:
    """`labels` name the lemmas."""
    speaker = _Speaker(trail, labels or {})
    causes = trail.causes(trail.wanted)
    cited = [reason for at in causes if (reason := speaker.reason(at))]
    routine = [Reason(says) for says in _routine(trail, alone=not cited)]
    found = list({reason.says: reason for reason in routine + cited}.values())
    names = _definitions(trail.problem.goal.relation)
    if cited:
        # Beside a real move, writing a name for its value is not worth a word.
        found[-1] = found[-1]._replace(grounds=found[-1].grounds + _meanings(names))
    elif names := [name for name in names if _is_opened(name, trail)]:
        found.insert(
            0, Reason((f"definition{'s' * (len(names) > 1)} of ", *listed([*names])), _meanings(names))
        )

    def restored(phrase: Phrase) -> Phrase:
        return tuple(part if isinstance(part, str) else trail.restored(part) for part in phrase)

    found = found or [Reason(("collect and rearrange",))]
    return tuple(Reason(restored(says), tuple(map(restored, grounds))) for says, grounds in found)


class _Speaker:
    def __init__(self, trail: Trail, labels: Mapping[Goal, str]) -> None:
        self.trail, self.labels = trail, labels
        self.goal = trail.problem.goal
        self.assumed = trail.claimed.context.hypotheses

    @cached_property
    def write(self) -> Writer:
        return Writer(self.trail)

    def reason(self, at: int) -> Reason | None:
        if not (says := self.says(at)):
            return None
        below = self.trail.beneath(self.trail.premises[at])
        grounds = [*self.statement(self.trail.steps[at]), *filter(None, map(self.ground, below))]
        return Reason(says, tuple(dict.fromkeys(each for each in grounds if each != says)))

    def ground(self, at: int) -> Phrase | None:
        """Of all that lies beneath a move, a reader wants the assumptions."""
        return self.says(at) if self.trail.steps[at].rule in ("given", "specialise", "lemma") else None

    def says(self, at: int) -> Phrase | None:
        match self.trail.steps[at]:
            case Step("given" | "specialise", (number, *_)):
                origin = self.trail.origin(at)
                if origin is None:
                    return None
                if origin in self.goal.context.hypotheses:
                    return "since " if self.trail.restored(origin) in self.assumed else "suppose ", origin
                return self.granted(self.trail.problem.given[number].fact)
            case Step("lemma", (lemma,)):
                label = self.labels.get(lemma.goal)
                return (f"by {label}",) if label else ("since ", lemma.goal.relation)
            case Step("axiom", ("inverse", ((_, matrix),))):
                return self.cancellation(matrix)
            case Step("axiom", (name, _)):
                return None if name in UNSPOKEN else (AXIOMS[name],) if name in AXIOMS else _law(name)
            case Step(rule, _):
                return (RULES.get(rule, f"by the rule of {rule}"),)
        return None

    def granted(self, fact: Fact) -> Phrase:
        with suppress(Unwritable):
            subject = self.write.argument(fact.subject)
            kinds: dict[str, t.Property] = {"injective": "invertible", "positive": "positive definite"}
            if fact.subject.shape.is_scalar:
                kinds = {"injective": "nonzero", "positive": "positive", "nonnegative": "nonnegative"}
            return "the claim presumes that ", t.Has(subject, kinds.get(fact.kind, "positive semidefinite"))
        return ("the claim presumes that its sides are defined",)

    def cancellation(self, matrix: Poly) -> Phrase:
        with suppress(Unwritable):
            base = self.write.argument(matrix)
            pair, growing = product([t.Power(base, MINUS_ONE), base]), self.is_growing(matrix)
            if length(pair) > LONGEST_QUOTED:
                return ("insert " if growing else "cancel ", base, " and its inverse")
            return ("insert ", t.Compare(t.Identity(), "=", pair)) if growing else ("cancel ", pair)
        return ("cancel a matrix and its inverse",)

    def is_growing(self, matrix: Poly) -> bool:
        """Whether the step brings the inverse in, more than it takes it out."""
        if not isinstance(self.goal.relation, t.Compare):
            return False
        letters = m.apply("pinv", matrix).atoms
        left, right = (self.trail.problem.lowering.noted(side)[0] for side in sides(self.goal.relation))
        before, after = (
            (sum(each in letters for word in side.terms for each in word), side.weight)
            for side in (left, right)
        )
        return after > before

    def statement(self, step: Step) -> Iterator[Phrase]:
        """An axiom in full, and what its letters stand for here."""
        if step.rule == "axiom" and step.arguments[0] != "inverse":
            name, binding = step.arguments
            yield _law(name)
            with suppress(Unwritable):
                values = [(key, value) for key, value in binding if isinstance(value, Poly)]
                pairs = [(t.Symbol(key), self.write.argument(value)) for key, value in values]
                yield from (("its ", letter, " is our ", value) for letter, value in pairs)


def _law(name: str) -> Phrase:
    goals = axioms.axiom(name).goals
    assumed = goals[0].context.assumptions
    conditions = (" if ", *listed([*assumed])) if assumed else ()
    return "in general, ", *listed([goal.relation for goal in goals]), *conditions


def _routine(trail: Trail, *, alone: bool) -> list[Phrase]:
    """What leaves no step in a certificate. Beside a cited move, mere regrouping goes without saying."""
    if trail.is_indirect:
        return [("the opposite would contradict the assumptions",)]
    relation = trail.problem.goal.relation
    left, right = _halves(relation)
    changed = _changed(left, right)
    before, after = (Counter(map(_kind, nodes)) for nodes in (left, right))
    kinds = [kind for kind in map(_kind, changed) if kind in LAWS]
    done = (kind for kind in kinds if kind in OPERATIONS and before[kind] != after[kind])
    found: list[Phrase] = [(OPERATIONS[kind],) for kind in done]
    found += (("since ", each) for each in _built_in(trail))
    is_equation = isinstance(relation, t.Compare) and relation.operator == "="
    if is_equation and (opened := _brackets(left, alone) - _brackets(right, alone)):
        found.append(("multiply out" if opened > 0 else "factor",))
    if found or not alone:
        return found
    if any(isinstance(each, t.Transpose) and _is_compound(each.operand) for each in changed):
        found.append(("transpose each part, and reverse the products",))
    return found + [(LAWS[kind],) for kind in kinds]


def _halves(relation: t.Relation) -> tuple[list[t.Node], list[t.Node]]:
    """The nodes of each side. Definitions that only one side uses are seen through."""
    first, *others = sides(relation)
    left, right = [*written(first)], [node for side in others for node in written(side)]
    while lone := [each for each in _changed(left, right) if isinstance(each, t.Named)]:
        name = max(lone, key=lambda each: sum(1 for _ in t.walk(each)))
        left, right = _opened(left, name), _opened(right, name)
    return left, right


def _opened(nodes: list[t.Node], name: t.Named) -> list[t.Node]:
    return [each for each in nodes if each != name] + ([*written(name.body)] if name in nodes else [])


def _changed(left: Iterable[t.Node], right: Iterable[t.Node]) -> list[t.Node]:
    a, b = dict.fromkeys(left), dict.fromkeys(right)
    return [each for each in (*a, *b) if (each in a) != (each in b)]


def _kind(node: t.Node) -> str:
    return node.parts[0] if isinstance(node, t.Call | t.Moment | t.Derivative) else type(node).__name__


def _is_compound(node: t.Node) -> bool:
    return isinstance(node, t.Sum | t.Product | t.Power | t.Transpose)


def _brackets(nodes: list[t.Node], named_too: bool) -> int:
    """How many sums are waiting to be multiplied out."""
    waiting: list[t.Expr] = []
    for node in set(nodes):
        match node:
            case t.Product(factors):
                waiting += (each.operand if isinstance(each, t.Transpose) else each for each in factors)
            case t.Negate(operand) | t.Quotient(operand) | t.Power(operand, t.Number()):
                waiting.append(operand)
    return sum(isinstance(t.unfolded(each) if named_too else each, t.Sum) for each in waiting)


def _definitions(relation: t.Relation) -> list[t.Named]:
    first, *others = ([*written(side)] for side in sides(relation))
    return [
        each
        for each in _changed(first, (node for side in others for node in side))
        if isinstance(each, t.Named)
    ]


def _meanings(names: list[t.Named]) -> tuple[Phrase, ...]:
    return tuple((t.Compare(name, "=", name.body),) for name in names if not name.arguments)


def _is_opened(name: t.Named, trail: Trail) -> bool:
    """Whether the step would fail if the name stood for just anything."""
    goal, letter = trail.problem.goal, t.Symbol(f"({name})", shape=name.shape)
    relation = t.rewriter(lambda each: letter if each == name else each)(goal.relation)
    with suppress(Rejected):
        return not Lowering(goal.context).statement(relation)[1][-1].is_evident
    return True


def _built_in(trail: Trail) -> Iterator[t.Has]:
    """Symmetry and diagonal form are built into the letters, so they show only when they are taken away."""
    context, relation = trail.problem.goal.context, trail.problem.goal.relation
    for each in context.declarations:
        symbol = each.symbol
        if each.properties and symbol.name in relation.free and not symbol.shape.is_scalar:
            plain = variable("symbol", symbol.name, symbol.shape)
            if trail.problem.lowering.noted(symbol)[0] == Poly.of(plain):
                continue
            others = tuple(other for other in context.declarations if other is not each)
            with suppress(Rejected):
                [*_, fact] = Lowering(replace(context, declarations=others)).statement(relation)[1]
                if "diagonal" in each.properties:
                    if fact.subject:
                        yield t.Has(symbol, "diagonal")
                elif _terms(fact.subject) > _terms(trail.wanted.subject):
                    yield t.Has(symbol, "symmetric")


def _terms(poly: Poly) -> int:
    return sum(len(factor.terms) for factor in poly.terms.values())
