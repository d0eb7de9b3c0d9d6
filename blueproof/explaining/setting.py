"""The part of a claim's scope that a reader needs, as statements that stand alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from blueproof.explaining.records import Definition, Setting
from derivations.syntax import scope as scopes
from derivations.syntax import tree as t
from derivations.syntax.analysis import size_bounds
from derivations.syntax.claims import Context, Declaration
from derivations.syntax.printing import is_unstated
from derivations.syntax.sizes import Size


def setting(scope: scopes.Scope, context: Context, roots: Iterable[t.Node]) -> Setting:
    """All that the roots mention, and every assumption that has a name in common with any of that."""
    collector = _Collector(scope, context)
    collector.visit(*roots)
    count = -1
    while count != len(collector.seen):
        count = len(collector.seen)
        for assumption in context.assumptions:
            if not assumption.free or assumption.free & collector.statements.keys():
                collector.visit(assumption)
        for each in context.declarations:
            if collector.tells_of_sizes(each):
                collector.visit(each.symbol)
    # Visiting again in the author's order keeps that order, wherever dependence allows it.
    ordered = _Collector(scope, context)
    ordered.visit(*(each.symbol for each in context.declarations if each.symbol.name in collector.statements))
    ordered.visit(*collector.sources_of_sizes())
    ordered.visit(*(each.name for each in collector.statements.values() if isinstance(each, Definition)))
    assumptions = tuple(each for each in context.assumptions if each in collector.seen)
    return Setting(tuple(ordered.statements.values()), assumptions)


class _Collector:
    def __init__(self, scope: scopes.Scope, context: Context) -> None:
        self.scope = scope
        self.declarations = {each.symbol.name: each for each in context.declarations}
        self.statements: dict[str, Declaration | Definition] = {}
        self.seen: set[t.Node] = set()

    def visit(self, *roots: t.Node) -> None:
        for node in t.walk(*roots):
            if node not in self.seen:
                self.seen.add(node)
                if isinstance(node, t.Named) and self.scope.knows(node.name):
                    self.define(node)
                elif isinstance(node, t.Symbol | t.Index) and not is_unstated(node):
                    self.declare(node.name)

    def declare(self, name: str) -> None:
        if (each := self.declarations.get(name)) and name not in self.statements:
            self.visit(*((each.law.mean, each.law.variance) if each.law else ()))
            self.statements[name] = each
        elif not each and self.scope.knows(name):
            self.define(t.Named(name, t.Zero()))

    def define(self, use: t.Named) -> None:
        meaning, index = self.scope.resolve(use.name)
        if isinstance(meaning, scopes.Definition):
            subscript = meaning.subscript
            name = f"{use.name.rpartition('_')[0]}_{subscript.name}" if index and subscript else use.name
            self.visit(meaning.body, *meaning.parameters, *filter(None, [subscript]))
            head = t.Named(name, meaning.body, meaning.parameters)
            self.statements.setdefault(name, Definition(head, meaning.body))

    def sources_of_sizes(self) -> Iterator[t.Named]:
        """A size that serves as a number may have been declared only by a definition, as in `ones(n)`."""
        numbers = {name for node in self.seen if isinstance(node, t.Dimension) for name in node.size.names}
        missing = numbers - self.declared_sizes()
        for name, meaning in self.scope.names.items():
            if missing and isinstance(meaning, scopes.Definition) and not name.endswith("*"):
                shapes = {it for node in t.walk(meaning.body) for size in node.shape for it in size.names}
                if missing & shapes:
                    missing -= shapes
                    yield t.Named(name, meaning.body)

    def bounds(self) -> set[Size]:
        return {
            size for it in self.statements.values() if isinstance(it, Declaration) for size in _bounds(it)
        }

    def declared_sizes(self) -> set[str]:
        return {name for size in self.bounds() for name in size.names}

    def tells_of_sizes(self, each: Declaration) -> bool:
        """Whether it alone declares a size that is in use, or bounds such sizes by each other."""
        used = {name for node in self.seen for size in _sizes(node) for name in size.names}
        news, declared = set(_bounds(each)) - self.bounds(), self.declared_sizes()
        return any(
            (len(size.terms) > 1 and used.issuperset(size.names)) or used.intersection(size.names) - declared
            for size in news
        )


def _sizes(node: t.Node) -> tuple[Size, ...]:
    return (*node.shape, node.size) if isinstance(node, t.Index | t.Dimension) else (*node.shape,)


def _bounds(each: Declaration) -> Iterator[Size]:
    yield from _sizes(each.symbol)
    yield from (size for name in each.properties for size in size_bounds(t.Has(each.symbol, name)))
