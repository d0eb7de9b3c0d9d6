"""The scope as a document goes on: its definitions, the ones that it uses early, and its redefinitions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from blueproof.documents import definitions, prose
from blueproof.documents.definitions import Target
from blueproof.documents.layout import EQUALS, Chain
from blueproof.documents.readings import read_side
from derivations.syntax import tree as t
from derivations.syntax.scope import Definition, Meaning, Scope
from derivations.syntax.source import InputError
from derivations.syntax.substitution import written
from derivations.syntax.tokens import Token

# How many chains ahead a definition is surely the one that is meant, without and with a word such as "where".
_NEAR, _NEAR_IF_ANNOUNCED = 3, 8
_DEEPEST_LOOK_AHEAD = 6


class Defined(NamedTuple):
    """The side `at` of a chain got its meaning, or with an `error` failed to."""

    at: int
    name: str
    error: InputError | None = None


class Names:
    def __init__(self, scope: Scope, chains: Sequence[Chain]) -> None:
        self.scope = scope
        self.chains = chains
        self.own: set[str] = set()  # defined by the document, where the others were declared for it
        self.early: dict[str, int] = {}  # defined ahead of the chain with this number
        self.displaced: tuple[dict[str, Meaning], dict[str, Meaning]] = ({}, {})  # the latest and the first
        self.unsure: dict[str, str] = {}
        self.sites: dict[str, list[int]] = {}
        for number, chain in enumerate(chains):
            for _, found in definitions.targets(chain) if chain.role in ("", "define") else ():
                self.sites.setdefault(found.name, []).append(number)

    def define(self, number: int) -> list[Defined]:
        """Give the chain's new names their meanings, and the names that it uses early theirs."""
        chain = self.chains[number]
        found = dict(definitions.targets(chain)) if chain.role in ("", "define", "assume") else {}
        new = {at: it for at, it in found.items() if self._is_new(it, chain.sides[at], number)}
        pending = {it.name for it in new.values()}
        for side in chain.sides:
            self._look_ahead(side, number, pending)
        return [made for at, it in new.items() if (made := self._define(chain, at, it))]

    def _is_new(self, found: Target, side: list[Token], number: int) -> bool:
        if self.early.get(found.name) == number:
            del self.early[found.name]
            return True
        return definitions.is_new(found, side, self.scope)

    def _look_ahead(self, side: list[Token], start: int, pending: set[str]) -> None:
        for name in definitions.atoms(side, self.scope):
            sites = self.sites.get(name, ())
            if not sites or name in pending or self.scope.knows(name) or len(pending) > _DEEPEST_LOOK_AHEAD:
                continue
            for site in sites[bisect_right(sites, start) :][:1]:
                chain = self.chains[site]
                at, found = next(each for each in definitions.targets(chain) if each[1].name == name)
                if not definitions.is_new(found, chain.sides[at], self.scope):
                    continue
                for other in chain.sides[:at] + chain.sides[at + 1 :]:
                    self._look_ahead(other, start, pending | {name})
                scope = self.scope
                if (made := self._define(chain, at, found)) and not made.error:
                    self.early[name] = site
                else:
                    self.scope = scope

    def _define(self, chain: Chain, at: int, found: Target) -> Defined | None:
        """By the nearest side that can be read, among those that it is said to equal."""
        last = next(
            (place for place in range(at, len(chain.signs)) if chain.signs[place].text not in EQUALS), None
        )
        places = [at - 1] if at else range(1, len(chain.sides) if last is None else last + 1)
        clash: InputError | None = None
        for place in places:
            if not chain.sides[place]:
                continue
            doubts = [chain.doubts[place]] if place in chain.doubts else []
            try:
                side = read_side(chain.sides[place], self.scope)
                doubts += side.doubts
                if not self._may_define(chain, found, side.expr):
                    return None
                self.scope = definitions.defined(self.scope, found, side.expr)
            except InputError as error:
                clash = clash or (error if error.fault == "shape" and not doubts else None)
                continue
            self.own.add(found.name)
            self.unsure.pop(found.name, None)
            if doubts := doubts or self.doubts(side.expr, None):
                self.unsure[found.name] = doubts[0]
            return Defined(at, found.phrase, clash)
        if clash:
            self.scope = definitions.failed(self.scope, found, clash)
        return Defined(at, found.phrase, clash) if clash else None

    def _may_define(self, chain: Chain, found: Target, body: t.Expr) -> bool:
        """`i = 1` and `c = 0` are cases, and `x = x - g` is an assignment."""
        is_announced = chain.role == "define" or chain.signs[0].text in ("≡", "≔")
        is_constant = all(isinstance(it, t.Number | t.Zero | t.Negate) for it in written(body))
        is_circular = any(isinstance(it, t.Named) and it.name == found.name for it in written(body))
        return (is_announced or not is_constant) and not (is_circular and found.form == "name")

    def doubts(self, node: t.Node, number: int | None) -> list[str]:
        """Why a name that it uses may not mean what we take it to."""
        found = []
        for name in (part.name.partition("^")[0] for part in written(node) if isinstance(part, t.Named)):
            found += [f"in the definition of `{name}`, {self.unsure[name]}"] if name in self.unsure else []
            if number is not None and name in self.early:
                chain = self.chains[self.early[name]]
                reach = _NEAR_IF_ANNOUNCED if prose.cue(chain.lead) == "definition" else _NEAR
                if self.early[name] - number > reach:
                    found.append(f"`{name}` is not defined until line {chain.span.line}")
        return found

    def redefine(self, chain: Chain) -> bool:
        """A defined name that is stated again is a claim, unless new symbols or the prose say otherwise."""
        found = definitions.target(chain.sides[0]) if chain.signs[0].text in EQUALS else None
        key = found.key(self.scope) if found else ""
        old = self.scope.names.get(key)
        if not (found and isinstance(old, Definition) and chain.sides[1]) or chain.role not in ("", "define"):
            return False
        before = self.scope
        try:
            body = read_side(chain.sides[1], before).expr
        except InputError:
            return False
        is_announced = prose.cue(chain.lead) == "definition" or chain.signs[0].text == "≔"
        is_new = bool(body.free - definitions.symbols(old.body, before)) or chain.role == "define"
        if not (is_new or (is_announced and found.name in self.own)):
            return False
        if found.form == "call" and old.parameters and not self._has_bare_arguments(found):
            return False
        rests_on_itself = any(isinstance(it, t.Named) and it.name == key for it in t.walk(body))
        if rests_on_itself or chain.after_arrow or prose.cue(chain.lead) == "condition":
            # An update, or a meaning that lasts for this one statement.
            return is_new
        made = self._define(chain, 0, found)
        if not made or made.error:
            self.scope = before
            return False
        self.scope = definitions.following(self.scope, key, old)
        changed = {name: it for name, it in before.names.items() if self.scope.names.get(name, it) != it}
        self.displaced = ({**self.displaced[0], **changed}, {**changed, **self.displaced[1]})
        return True

    def _has_bare_arguments(self, found: Target) -> bool:
        names = [token.text for token in found.arguments if token.text != ","]
        return all(isinstance(self.scope.names.get(name), t.Symbol) for name in names)
