"""Seeded random claims over the whole language, as `.proof` text.

A true claim is one of `laws.proof`, with other sizes, and with expressions in place of its names. Those
are sides of further laws, so the two sides of a claim differ by sound rewriting at several depths.
A mutant is a true claim with one slip, or one assumption fewer. It is usually false.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from derivations.syntax import tree as t
from derivations.syntax.analysis import random_names
from derivations.syntax.claims import Declaration, Goal
from derivations.syntax.printing import let_line, text
from derivations.syntax.reader import read
from derivations.syntax.sizes import Shape, Size

SIZES = [Size.named(name) for name in "nnnnmmm"] + [Size.of(1), Size.of(2), Size.named("n") + Size.of(1)]
NESTING = (0.3, 0.08, 0.0)  # at each depth, the chance that a name becomes an expression
# A name of a law. The other lone letters are `I`, the `E` of a mean, and a distribution.
LETTER = re.compile(r"(?<![A-Za-z])(?<!~ )(?![IE])[A-Za-z](?![A-Za-z])")
SLIPS = [
    *[("'", ""), (r"\^-1", ""), (r"\^-1", "'"), (r" \+ ", " - "), (" - ", " + "), (r"\b2\b", "3")],
    *[(r"\b1\b", "2"), (">=", ">"), ("<=", "<"), (" > ", " < "), (" = ", " >= "), (" = ", " != ")],
    *[(r"\babs\b", ""), (r"\bpinv\b", ""), (r"\btr\b", "det"), (r"\bdet\b", "tr"), (r"\brank\b", "tr")],
    *[("argmin", "argmax"), ("-> oo", "-> 0"), (r"\bn\b", "m"), ("semidefinite", "definite")],
    (r"(\b[A-Z]\d+'?) ?([A-Z]\d+'?)", r"\2 \1"),
]
WEAKENINGS = [
    (r"(?m)^assume .*\n", ""),
    (r", (?!normal|random|mean|variance)[a-z -]+(?=[,\n])", ""),
    *[("positive definite", weaker) for weaker in ("positive semidefinite", "invertible", "symmetric")],
    *[(r"positive\n", weaker) for weaker in ("nonnegative\n", "nonzero\n")],
    *[("positive semidefinite", "symmetric"), ("orthogonal", "invertible"), ("normal", "random")],
    *[("diagonal", "symmetric"), ("full (column|row) rank", "nonzero"), ("invertible", "nonzero")],
]


class Sides(NamedTuple):
    """Two expressions that are equal wherever both are defined."""

    left: str
    right: str


@cache
def laws() -> list[Goal]:
    script = read(Path(__file__).with_name("laws.proof").read_text())
    return [goal for claim in script.claims for goal in claim.goals]


@cache
def _laws_giving(properties: tuple[str, ...]) -> list[Goal]:
    """Those with an expression that may stand for a name with these properties."""

    def gives(relation: t.Relation) -> bool:
        if isinstance(relation, t.Has):
            return (relation.property,) == properties
        is_equation = isinstance(relation, t.Compare) and relation.operator == "="
        return is_equation and not properties and not isinstance(relation.right, t.Zero)

    # A random value inside another law's moment would be averaged over.
    return [law for law in laws() if gives(law.relation) and not random_names(law.relation, law.context.laws)]


class Writer:
    """Writes one claim, and the statements that it needs."""

    def __init__(self, chance: Random) -> None:
        self.chance = chance
        self.lines: list[str] = []
        self.names: list[tuple[str, Shape, tuple[str, ...]]] = []

    def claim(self) -> str:
        law = self.chance.choice(laws())
        relation, parts = law.relation, self.applied(law, {}, 0)
        if isinstance(relation, t.Compare):
            left, right = _filled(relation.left, parts, 0), _filled(relation.right, parts, 1)
            return "\n".join([*self.lines, f"claim: {left} {relation.operator} {right}\n"])
        return "\n".join([*self.lines, f"claim: {_filled(relation, parts, 0)}\n"])

    def applied(self, law: Goal, sizes: dict[str, Size], depth: int) -> dict[str, Sides]:
        """What stands for each letter of the law. Its declarations and assumptions are written down."""
        sizes = {name: self.chance.choice(SIZES) for name in law.context.size_names} | sizes
        parts = {name: Sides(size.bracketed, size.bracketed) for name, size in sizes.items()}
        roots = [law.relation, *law.context.assumptions]
        roots += [moment for each in law.context.laws.values() for moment in (each.mean, each.variance)]
        nodes = list(t.walk(*roots))
        bound = {each.variable for each in nodes if hasattr(each, "variable")}
        bound |= {name for each in nodes if isinstance(each, t.At) for name in each.variables}
        for each in law.context.declarations:
            symbol, shape = each.symbol, each.symbol.shape.substitute(sizes)
            if symbol in bound or (symbol in nodes and (each.law or isinstance(symbol, t.Index))):
                parts[symbol.name] = self.private(each, shape, parts)
            elif symbol in nodes:
                parts[symbol.name] = self.expression(shape, each.properties, depth)
        self.lines += [f"assume {_filled(each, parts, 0)}" for each in law.context.assumptions]
        return parts

    def private(self, declaration: Declaration, shape: Shape, parts: dict[str, Sides]) -> Sides:
        """A name that nothing else uses, so that no binder captures it."""
        name = f"{declaration.symbol.name}{len(self.lines)}"
        kind, *rest = let_line(declaration).partition(" : ")[2].split(", ", 1)
        kind = _respelt(kind, parts, 0) if kind.startswith("index") else str(shape)
        self.lines.append(", ".join([f"let {name} : {kind}", *(_respelt(each, parts, 0) for each in rest)]))
        return Sides(name, name)

    def expression(self, shape: Shape, properties: tuple[str, ...], depth: int) -> Sides:
        candidates = _laws_giving(properties) if self.chance.random() < NESTING[depth] else []
        for law in self.chance.sample(candidates, min(len(candidates), 20)):
            ends = law.relation.children
            if (sizes := _matched(ends[0].shape, shape)) is not None:
                parts = self.applied(law, sizes, depth + 1)
                left, right = (_filled(self.chance.choice(ends), parts, side) for side in (0, 1))
                if self.chance.random() < 0.2:
                    self.lines.append(f"define {(name := f'D{len(self.lines)}')} = {left}")
                    return Sides(name, f"({right})")
                return Sides(f"({left})", f"({right})")
        name = self.name(shape, properties)
        return Sides(name, name)

    def name(self, shape: Shape, properties: tuple[str, ...]) -> str:
        known = [name for name, own, has in self.names if own == shape and set(properties) <= set(has)]
        if known and self.chance.random() < 0.25:
            return self.chance.choice(known)
        name = f"A{len(self.lines)}"
        self.names.append((name, shape, properties))
        if properties and self.chance.random() < 0.2:
            self.lines += [f"let {name} : {shape}", *(f"assume {name} is {each}" for each in properties)]
        else:
            self.lines.append(", ".join([f"let {name} : {shape}", *properties]))
        return name


def _matched(pattern: Shape, shape: Shape) -> dict[str, Size] | None:
    sizes = {str(letter): size for letter, size in zip(pattern, shape, strict=True) if str(letter).isalpha()}
    is_plain = all(str(letter) in (*sizes, "1") for letter in pattern)
    return sizes if is_plain and pattern.substitute(sizes) == shape else None


def _respelt(written: str, parts: dict[str, Sides], side: int) -> str:
    return LETTER.sub(lambda letter: parts[letter[0]][side], written)


def _filled(node: t.Node, parts: dict[str, Sides], side: int) -> str:
    return _respelt(text(node), parts, side)


def goal_of(claim: str) -> Goal | None:
    script = read(claim)
    return None if script.errors else next(iter(script.claims[0].goals), None)


def true_claim(chance: Random) -> str:
    """Some sizes make no sense of a law, and then another is taken."""
    while not goal_of(claim := Writer(chance).claim()):
        pass
    return claim


def mutant(chance: Random) -> str:
    while True:
        claim = Writer(chance).claim()
        statements, keyword, body = claim.partition("claim: ")
        weakened = [each + keyword + body for each in _edited(statements, WEAKENINGS)]
        names = list(dict.fromkeys(re.findall(r"\b[A-Za-z]\d+\b", body)))
        swaps = [(rf"\b{name}\b", chance.choice(names)) for name in names]
        slipped = [statements + keyword + each for each in _edited(body, SLIPS + swaps) if each != body]
        # A missing hypothesis is the likelier way to fool a prover.
        choices = weakened if weakened and chance.random() < 0.6 else slipped
        if choices and goal_of(changed := chance.choice(choices)):
            return changed


def _edited(written: str, edits: list[tuple[str, str]]) -> Iterator[str]:
    for pattern, replacement in edits:
        for found in re.finditer(pattern, written):
            yield written[: found.start()] + found.expand(replacement) + written[found.end() :]
