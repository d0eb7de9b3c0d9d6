"""Write proofs as the data that `replaying` reads. Each is replayed before it is handed out."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from derivations.certificates.replaying import FORMAT, VERSION, named_parts, replayed
from derivations.certificates.statements import Statement, goal_of
from derivations.kernel.facts import Fact
from derivations.kernel.matrices import Poly
from derivations.kernel.problem import Problem
from derivations.kernel.proof import Proved
from derivations.kernel.reductions import REDUCTIONS
from derivations.kernel.scalars import DIVISOR, UNIT, Atom, Scalar
from derivations.syntax.claims import Goal
from derivations.syntax.sizes import SCALAR, Shape, Size

SIGNATURE = f'{{"format": "{FORMAT}"'


class Saved(NamedTuple):
    """Plain data, so that it crosses processes. A lemma is known by its statement."""

    label: str
    statement: tuple[str, ...]
    lemmas: list[tuple[str, ...]]
    values: list[list[Any]]
    steps: list[list[Any]]

    def record(self, lemmas: Iterable[int]) -> dict[str, Any]:
        return {**self._asdict(), "statement": list(self.statement), "lemmas": list(lemmas)}


def file_text(proofs: Iterable[Saved]) -> str:
    """One proof to a line. Lemmas must come before their uses, and may come again."""
    numbers: dict[tuple[str, ...], int] = {}
    lines = []
    distinct: dict[object, Saved] = {}
    for each in proofs:
        distinct.setdefault((each.label, each.statement), each)
    for each in distinct.values():
        lines.append(json.dumps(each.record(numbers[it] for it in each.lemmas), separators=(",", ":")))
        numbers.setdefault(each.statement, len(lines))
    return f'{SIGNATURE}, "version": {VERSION}, "proofs": [\n' + ",\n".join(lines) + "\n]}\n"


class Saver:
    def __init__(self) -> None:
        self.done: dict[Proved, tuple[Saved, Proved]] = {}  # with the proof that a replay gives

    def saved(self, proofs: Iterable[tuple[Proved, str]]) -> list[Saved]:
        """These proofs under their labels, each after the lemmas that it rests on."""
        found: dict[Proved, Saved] = {}

        def add(proved: Proved, label: str) -> None:
            if proved not in found:
                for lemma in _lemmas(proved):
                    add(lemma, "a lemma")
                if proved not in self.done:
                    self.done[proved] = self._checked(proved, label)
                found[proved] = self.done[proved][0]

        for proved, label in proofs:
            add(proved, label)
        return list(found.values())

    def _checked(self, proved: Proved, label: str) -> tuple[Saved, Proved]:
        lines, table = Statement(proved.goal).lines, _Table()
        steps = list(_steps(proved, goal_of(lines), table))
        lemmas = [self.done[each] for each in _lemmas(proved)]
        saved = Saved(label, tuple(lines), [each.statement for each, _ in lemmas], table.entries, steps)
        return saved, replayed(saved.record(range(1, len(lemmas) + 1)), [each for _, each in lemmas]).proved


def _lemmas(proved: Proved) -> list[Proved]:
    return list(dict.fromkeys(step.arguments[0] for step in proved.certificate if step.rule == "lemma"))


def _steps(proved: Proved, read: Goal, table: _Table) -> Iterator[list[Any]]:
    """`read` is the goal as its statement reads back, which may list what is given in another order."""
    goal, numbers = proved.goal, None
    for rule, arguments in proved.certificate:
        if rule == "lemma":
            yield [rule, 1 + _lemmas(proved).index(arguments[0])]
        elif rule in REDUCTIONS:
            statement = Statement(goal)
            texts = [statement.text(part) for parts in arguments for part in parts]
            goal = REDUCTIONS[rule](goal, *arguments)
            read = REDUCTIONS[rule](read, *(named_parts(read, texts) for _ in arguments))
            yield [rule, *texts]
        elif rule == "given":
            numbers = numbers or _renumbered(goal, read)
            yield [rule, numbers[arguments[0]]]
        else:
            yield [rule, *map(table.argument, arguments)]


def _renumbered(goal: Goal, read: Goal) -> list[int | None]:
    places = {(each.fact, each.premises): at for at, each in enumerate(Problem(read).given)}
    return [places.get((each.fact, each.premises)) for each in Problem(goal).given]


class _Table:
    """The inverse of `values.Table`."""

    def __init__(self) -> None:
        self.entries: list[list[Any]] = []
        self.places: dict[str, int] = {}
        self.atoms: dict[Atom, int] = {}

    def argument(self, value: Any) -> Any:
        match value:
            case Atom():
                return self.atom(value)
            case Poly():
                return self.poly(value)
            case Size():
                return self.size(value)
            case Fact(kind, args):
                return [kind, *map(self.poly, args)]
            case tuple():
                return list(map(self.argument, value))
        return value

    def entry(self, *entry: Any) -> int:
        place = self.places.setdefault(repr(entry), len(self.entries))
        if place == len(self.entries):
            self.entries.append(list(entry))
        return place

    def size(self, size: Size) -> int:
        return self.entry("size", *([factor, *names] for names, factor in size.terms))

    def sum(self, shape: Shape, parts: list[int]) -> int:
        return parts[0] if len(parts) == 1 else self.entry("add", *map(self.size, shape), *parts)

    def product(self, factors: list[int]) -> int:
        return factors[0] if len(factors) == 1 else self.entry("multiply", *factors)

    def poly(self, poly: Poly) -> int:
        if poly.shape.is_scalar:
            return self.scalar(poly.scalar)
        terms = []
        for word, factor in poly.terms.items():
            letters = list(map(self.atom, word)) or [self.entry("identity", self.size(poly.shape.rows))]
            terms.append(self.product(letters if factor == UNIT else [*letters, self.scalar(factor)]))
        return self.sum(poly.shape, terms)

    def scalar(self, scalar: Scalar) -> int:
        terms = []
        for monomial, number in scalar.terms.items():
            powers = [self.power(*each) for each in monomial]
            terms.append(self.product(powers if powers and number == 1 else [*powers, self.number(number)]))
        return self.product([self.sum(SCALAR, terms), *(self.power(*each) for each in scalar.divisors)])

    def number(self, number: object) -> int:
        return self.entry("number", str(number))

    def power(self, base: Atom, exponent: int) -> int:
        return self.atom(base) if exponent == 1 else self.entry("raise", self.atom(base), exponent)

    def atom(self, each: Atom) -> int:
        if each not in self.atoms:
            self.atoms[each] = self._new_atom(each)
        return self.atoms[each]

    def _new_atom(self, each: Atom) -> int:
        rows, cols = each.shape
        if each in each.free:
            return self.entry("variable", each.op, each.args[0], self.size(rows), self.size(cols))
        if each.op == DIVISOR:
            return self.scalar(each.args[0])
        if each.op == "ones":
            return self.entry("ones", self.size(rows))
        if each.op == "slice":
            return self.entry("columns", *map(self.size, (rows, each.args[0], cols)))
        return self.entry(each.op, *map(self.argument, each.args))
