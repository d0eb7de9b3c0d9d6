"""Rebuild the arguments of rules from untrusted data.

A table lists values, each made from earlier ones by one of the kernel's own operations. The data never gives
an atom's shape or contents directly, so whatever comes out is in normal form and has a meaning.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from inspect import signature
from math import prod
from types import UnionType
from typing import Any, get_args, get_origin

from flint import fmpq

from derivations.kernel import matrices as m
from derivations.kernel.facts import EPSILON, Fact, Kind
from derivations.kernel.matrices import Poly
from derivations.kernel.rules import RULES, require
from derivations.kernel.scalars import Atom, Rejected, Scalar, atom, variable
from derivations.syntax.clock import check_time
from derivations.syntax.sizes import ONE, SCALAR, ZERO, Shape, Size

Value = Poly | Atom | Size

_FRACTION = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")
_FACT_LENGTHS = {"independent": 2, "chi2": 2, "t": 2, "F": 3}


@cache
def parameters(rule: str) -> list[Any]:
    """The types of a rule's arguments, read off its signature, so that a new rule needs nothing here."""
    require(rule in RULES, "the name of a rule")
    return [each.annotation for each in signature(RULES[rule], eval_str=True).parameters.values()][1:]


def as_poly(value: Poly | Atom) -> Poly:
    return m.unit(value) if isinstance(value, Atom) else value


class Table:
    def __init__(self, entries: Sequence[object]) -> None:
        self.values: list[Value] = []
        for number, entry in enumerate(entries):
            check_time()
            try:
                self.values.append(self._built(entry))
            except Rejected as error:
                raise Rejected(f"value {number}: {error}") from None

    def arguments(self, rule: str, data: list[object]) -> tuple[Any, ...]:
        return self._each(parameters(rule), data)

    def _each(self, kinds: Sequence[Any], data: list[object]) -> tuple[Any, ...]:
        require(len(kinds) == len(data), f"{len(kinds)} arguments, not {len(data)}")
        return tuple(map(self._argument, kinds, data))

    def _argument(self, kind: Any, data: object) -> Any:
        if kind in (int, str):
            require(type(data) is kind, "a whole number" if kind is int else "a name")
            return data
        if kind is Fact:
            return self._fact(data)
        if get_origin(kind) is tuple:
            if not isinstance(data, list):
                raise Rejected("expected a list")
            kinds = get_args(kind)
            return self._each(kinds[:1] * len(data) if kinds[-1] is ... else kinds, data)
        if isinstance(kind, UnionType):
            kind = Size if isinstance(self._value(data), Size) else Poly
        return {Poly: self._poly, Atom: self._atom, Size: self._size}[kind](data)

    def _fact(self, data: object) -> Fact:
        match data:
            case [str(kind), *parts] if kind in get_args(Kind):
                require(
                    len(parts) >= 3 if kind == "N" else len(parts) == _FACT_LENGTHS.get(kind, 1), "a fact"
                )
                return Fact(kind, tuple(map(self._poly, parts)))  # type: ignore[arg-type]
        raise Rejected("expected a fact")

    def _value(self, place: object) -> Value:
        if type(place) is not int or not 0 <= place < len(self.values):
            raise Rejected("expected the number of an earlier value")
        return self.values[place]

    def _size(self, place: object) -> Size:
        if not isinstance(value := self._value(place), Size):
            raise Rejected("expected a size")
        return value

    def _poly(self, place: object) -> Poly:
        if isinstance(value := self._value(place), Size):
            raise Rejected("expected a matrix, not a size")
        return as_poly(value)

    def _atom(self, place: object) -> Atom:
        if isinstance(value := self._value(place), Atom):
            return value
        poly = self._poly(place)
        require(len(poly.atoms) == 1 and poly == Poly.of(poly.atoms[0]), "a single atom")
        return poly.atoms[0]

    def _built(self, entry: object) -> Value:
        match entry:
            case ["size", *terms]:
                return sum(map(_size_term, terms), ZERO)
            case ["number", str(number)] if _FRACTION.fullmatch(number):
                return Poly.of(Scalar.of(fmpq(number)))
            case ["variable", str(kind), str() | int() as name, rows, cols] if not isinstance(name, bool):
                return _variable(kind, name, Shape(self._size(rows), self._size(cols)))
            case ["pi"]:
                return atom("pi", ())
            case ["identity", size]:
                return m.identity(self._size(size))
            case ["ones", size]:
                return m.ones(self._size(size))
            case ["columns", total, offset, width]:
                return m.columns(self._size(total), self._size(offset), self._size(width))
            case ["add", rows, cols, *parts]:
                return m.add(Shape(self._size(rows), self._size(cols)), map(self._poly, parts))
            case ["multiply", first, *others]:
                return m.product(map(self._poly, (first, *others)))
            case ["raise", base, int(exponent)]:
                return Poly.of(self._poly(base).scalar ** exponent)
            case ["sum" | "diagonal" as op, body, place]:
                index = self._atom(place)
                is_draw = op == "sum" and index.op.startswith("draw of ")
                require(
                    is_draw or (index.op == "index" and isinstance(index.args[0], int)), "a generic index"
                )
                return m.closed(op, self._poly(body), index)
            case ["limit", place]:
                body = self._poly(place)
                return atom("limit", (body,), body.shape, EPSILON)
            case ["argmin", unknown, None | "positive" | "nonnegative" | "nonzero" as sign, first, *others]:
                return _argmin(self._atom(unknown), sign, *map(self._poly, (first, *others)))
            case [str(op), first, *others]:
                return m.apply(op, *map(self._poly, (first, *others)))
        raise Rejected("expected an operation and its arguments")


def _size_term(term: object) -> Size:
    match term:
        case [int(factor), *names] if all(isinstance(name, str) for name in names):
            return prod(map(Size.named, names), start=Size.of(int(factor)))
    raise Rejected("expected a whole number and the names that it multiplies")


def _variable(kind: str, name: str | int, shape: Shape) -> Atom:
    """A declared name is a string, and a generic one is a number."""
    is_declared, is_column = isinstance(name, str), shape.cols is ONE
    fits = {
        "symbol": is_declared,
        "symmetric": is_declared and shape.is_square and not is_column,
        "size": is_declared and shape == SCALAR,
        "index": is_column,
        "small": name == 0 and shape == SCALAR,
        **dict.fromkeys(("positive", "ratio"), not is_declared and shape == SCALAR),
        **dict.fromkeys(("any", "step"), not is_declared),
    }
    is_draw = kind.startswith("draw of ") and not is_declared and is_column
    require(is_draw or fits.get(kind), "a kind of variable, with a name and a shape that suit it")
    return variable(kind, name, shape)


def _argmin(unknown: Atom, sign: str | None, objective: Poly, *constraints: Poly) -> Atom:
    require(unknown.op == ("positive" if sign == "positive" else "any"), "a generic unknown of that sign")
    require(objective.shape.is_scalar and (unknown.shape.is_scalar or not sign), "scalars in this `argmin`")
    return atom("argmin", (unknown, sign, objective, *constraints), unknown.shape, unknown)
