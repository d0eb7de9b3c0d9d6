"""A goal as lines of the `.proof` language. A replay proves the very lines that it prints.

Two more keywords make a statement stand alone. `sizes` lists what is at least 1, and `granted` names an
expression that is taken to be defined, as the two sides of the claim always are.

>>> lines = ["sizes n", "let A : n x n", "granted A^-1", "claim rank(A) = n"]
>>> Statement(goal_of(lines)).lines == lines
True
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from derivations.kernel.scalars import Rejected
from derivations.syntax import statements
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Declaration, Goal, Law
from derivations.syntax.parser import Parser
from derivations.syntax.printing import is_unstated, let_line, text
from derivations.syntax.scope import Scope
from derivations.syntax.source import Source, Span
from derivations.syntax.steps import relations
from derivations.syntax.tokens import canonical, tokenize

_SCOPING = {"let": statements.let, "assume": statements.assume, "define": statements.define}


def goal_of(lines: Sequence[str]) -> Goal:
    """Raises `InputError` or `Rejected` unless every line has a meaning, and the last is one relation."""
    scope, granted = Scope(), list[t.Expr]()
    for number, line in enumerate(lines, 1):
        if not line.isprintable() or "#" in line:
            raise Rejected("a statement may hold no comment and no hidden character")
        keyword = line.partition(" ")[0]
        body = Span(Source("", line), len(keyword), len(line))
        parser = Parser(tokenize(body), body, scope)
        if keyword in _SCOPING and not granted:
            scope = _SCOPING[keyword](parser)
        elif keyword == "sizes" and number == 1:
            parser.separated(parser.size)
            scope = parser.scope
        elif keyword == "granted":
            expr = parser.expression()
            [shaped], scope = relations([(t.Compare(expr, "=", expr, span=body),)], parser.scope)
            granted.append(sides(shaped)[0])
        elif keyword == "claim" and number == len(lines):
            chain = parser.chain()
            parser.finish()
            if len(chain) == 1:
                [relation], scope = relations([chain], parser.scope)
                return Goal(scope.context, relation, tuple(dict.fromkeys((*granted, *sides(relation)))))
        else:
            break
        parser.finish()
    raise Rejected("expected sizes, then declarations and assumptions, what is granted, and one relation")


class Statement:
    """The lines of a goal. Each `I` shows its size, and no name has two meanings."""

    def __init__(self, goal: Goal) -> None:
        context = goal.context
        self.lines = [f"sizes {', '.join(size.bracketed for size in context.sizes)}"] * bool(context.sizes)
        declared = (each.symbol.name for each in context.declarations)
        self._taken = {canonical(name) for name in (*context.size_names, *declared)}
        self._names: dict[str, str] = {}  # by what they stand for
        self._plain = t.rewriter(self._made_plain)
        for each in context.declarations:
            if not is_unstated(each.symbol):
                law = each.law and Law(each.law.normal, *map(self._plain, (each.law.mean, each.law.variance)))
                self.lines.append(let_line(Declaration(self._plain(each.symbol), each.properties, law)))
        for assumption in context.assumptions:
            self.lines.append(f"assume {self.text(assumption)}")
        granted = [
            f"granted {self.text(each)}"
            for each in goal.granted
            if each.children and each not in sides(goal.relation)
        ]
        claim = f"claim {self.text(goal.relation)}"
        self.lines += [*granted, claim]

    def text(self, node: t.Node) -> str:
        """Whatever definitions it needs are added to the lines."""
        return text(self._plain(node))

    def _made_plain(self, node: t.Node) -> t.Node:
        match node:
            case t.Identity():
                return replace(node, bare=False)
            case t.Symbol(name) if name.startswith("("):
                # A reduction's new name would look like a number.
                self._names[name] = self._names.get(name) or self._new("W")
                return replace(node, name=self._names[name])
            case t.Named(_, t.Zero() as body):
                return body
            case t.Named(name, t.At(operand, variables), arguments) if len(arguments) == len(variables):
                return replace(
                    node, name=self._defined(name, f"({', '.join(map(text, variables))})", operand)
                )
            case t.Named(name, body):
                return replace(node, name=self._defined(name, "", body), arguments=())
        return node

    def _defined(self, name: str, parameters: str, body: t.Expr) -> str:
        rest = f"{parameters} = {text(body)}"
        if name + rest not in self._names:
            new = self._names[name + rest] = self._new(name)
            self.lines.append(f"define {new}{rest}")
        return self._names[name + rest]

    def _new(self, name: str) -> str:
        spellings = (f"{name}{number or ''}" for number in count())
        new = next(each for each in spellings if canonical(each) not in self._taken)
        self._taken.add(canonical(new))
        return new
