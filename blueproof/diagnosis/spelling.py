r"""An edited expression in its author's own notation: what the edit left alone is quoted, not printed.

Macros can make quotation unsafe, so the text is read back, and used only if it means the edited tree.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from blueproof.diagnosis import sites as s
from derivations.syntax import printing
from derivations.syntax import tree as t
from derivations.syntax.notation import NotationParser
from derivations.syntax.printing import Level
from derivations.syntax.reader import tokens_of
from derivations.syntax.scope import Scope
from derivations.syntax.source import InputError, Source, Span
from derivations.syntax.tokens import canonical

if TYPE_CHECKING:
    from derivations.syntax.latex.macros import Macros

_SIZING = r"(?:\\(?:left|right|[Bb]igg?[lr]?)\s*)?"
_BRACKETED = re.compile(rf"({_SIZING}(?:[(\[]|\\?\{{)\s*)(.*?)(\s*{_SIZING}(?:[)\]]|\\?\}}))", re.DOTALL)
_LAYOUT = re.compile(r"(?<!\\)[#%].*|\\\\(?:\s*&)?")


def spelt(new: t.Expr, lines: Sequence[t.Expr], scope: Scope, macros: Macros | None = None) -> str:
    """`lines` are the trees whose text may be quoted. Only a document has `macros`."""
    is_latex = macros is not None or any("\\" in line.span.text for line in lines)
    for quotes_parts in (True, False):
        quoter = (_LatexQuoter if is_latex else _Quoter)(new)
        quoter.learn(lines, quotes_parts)
        quoted = " ".join(quoter.show(new).split())
        with suppress(InputError):
            if flat(_read(quoted, scope, macros)) == flat(new):
                return quoted
    return printing.text(new) if macros is None else printing.latex(new)


def _read(text: str, scope: Scope, macros: Macros | None) -> t.Expr:
    span = Span(Source("", text), 0, len(text))
    if macros is not None:
        from blueproof.documents.readings import read_side
        from derivations.syntax.latex.translation import LAYOUT, formula_tokens

        return read_side([it for it in formula_tokens(span, macros) if it.text not in LAYOUT], scope).expr
    parser = NotationParser(tokens_of(span), span, scope)
    expr = parser.expression()
    parser.finish()
    return expr


@lru_cache(256)  # each repair is compared with the same few lines
def flat(node: t.Expr) -> str:
    """The same for two trees that differ only in spelling, grouping and the order of terms."""

    def plain(part: t.Expr) -> t.Expr:
        if isinstance(part, t.Symbol | t.Named):
            return replace(part, name=canonical(part.name))
        part = s.changed(part, plain) if s.operands(part) else part
        if isinstance(part, t.Sum):
            return s.total(sorted((it for each in part.terms for it in s.terms(each)), key=printing.text))
        return (
            s.product(it for each in part.factors for it in s.factors(each))
            if isinstance(part, t.Product)
            else part
        )

    return printing.text(plain(s.without_shapes(node)))


def _unbracketed(node: t.Node) -> tuple[str, Span, str]:
    """The author's brackets around the node, and what is between them."""
    span = node.span
    found = _BRACKETED.fullmatch(span.text)
    if not found or (isinstance(node, t.Block) and not _BRACKETED.fullmatch(found[2])):
        return "", span, ""
    depths = accumulate((letter in "([{") - (letter in ")]}") for letter in found[2])
    if min(depths, default=0) < 0:
        return "", span, ""
    return found[1], Span(span.source, span.start + found.start(2), span.start + found.end(2)), found[3]


def _between(span: Span, start: int, end: int) -> str:
    text = span.source.text[start:end]
    return _LAYOUT.sub(" ", text) if "\n" in text else text


class _Quoter(printing.TextPrinter):
    def learn(self, lines: Sequence[t.Expr], quotes_parts: bool) -> None:
        """Without `quotes_parts` it keeps only the author's names and mark for a transpose."""
        nodes = [site.node for line in lines for site in s.sites(line) if site.node.span.text]
        quoted = nodes[::-1] if quotes_parts else []
        self.originals: dict[tuple[type, Span], t.Node] = {(type(it), it.span): it for it in quoted}
        self.untouched = set(map(id, quoted))
        # All that a macro adds has the macro's place, which spells none of its parts.
        uses = Counter(node.span for node in nodes)
        symbols = (it for it in nodes if isinstance(it, t.Symbol) and uses[it.span] == 1)
        self.names = {it.name: _unbracketed(it)[1].text for it in symbols}
        marks = (
            _between(it.span, it.operand.span.end, _unbracketed(it)[1].end)
            for it in nodes
            if isinstance(it, t.Transpose)
        )
        self.transpose_mark = next(filter(None, marks), "'")
        self.gaps = {
            (a.span, b.span): _between(a.span, a.span.end, b.span.start)
            for node in nodes
            for a, b in pairwise(s.factors(node))
        }
        self.is_tight = any(not gap and a.text[-1:].isalpha() for (a, _), gap in self.gaps.items())

    def original(self, node: t.Node) -> t.Node | None:
        """The node of the author's text that this one is, or is a changed copy of."""
        return node if id(node) in self.untouched else self.originals.get((type(node), node.span))

    def show(self, node: t.Node, wanted: Level = Level.SUM) -> str:
        if self.level(node) >= wanted:
            return self.bare(node)
        opener, _, closer = _unbracketed(node) if self.original(node) else ("", None, "")
        return opener + self.bare(node) + closer if opener.strip(" {") else self.grouped(self.bare(node))

    def bare(self, node: t.Node) -> str:
        old = self.original(node)
        if old is not None and not isinstance(node, t.Negate):
            span = _unbracketed(old)[1]
            if old is node or not s.operands(old):
                return _between(span, span.start, span.end)
            if not isinstance(node, t.Sum | t.Product):
                return self.spliced(old, node, span)
        if isinstance(node, t.Transpose):
            return self.show(node.operand, Level.INDEXED) + self.transpose_mark
        if isinstance(node, t.Symbol) and node.name in self.names:
            return self.names[node.name]
        return super().bare(node)

    def spliced(self, old: t.Node, new: t.Node, span: Span) -> str:
        text, at = "", span.start
        for before, after in zip(s.operands(old), s.operands(new), strict=True):
            if before is after:
                continue
            if isinstance(new, t.Power) and after is new.exponent:
                piece = self.exponent(new.base, after)
            elif isinstance(new, t.Transpose | t.Power | t.Entry | t.Element):
                piece = self.show(after, Level.INDEXED)
            elif isinstance(new, t.Quotient) and "frac" not in span.text[:7]:
                piece = self.show(after, Level.RAISED if after is new.denominator else Level.QUOTIENT)
            else:
                opener, _, closer = _unbracketed(before)
                piece = opener + self.show(after) + closer
            text, at = text + _between(span, at, before.span.start) + piece, before.span.end
        return text + _between(span, at, span.end)

    def product(self, factors: tuple[t.Expr, ...]) -> str:
        first = factors[0]
        # In `1/n X'X` the author chose to have no brackets.
        is_bare = self.original(first) is not None and not _unbracketed(first)[0]
        text = self.show(first, Level.QUOTIENT if is_bare else Level.RAISED)
        for before, factor in pairwise(factors):
            if before.span == factor.span and {id(before), id(factor)} <= self.untouched:
                continue  # both came from one macro, which has been quoted
            piece = self.later_factor(factor)
            marked = factor.parts[0] if isinstance(factor, t.Transpose | t.Power) else factor
            gap = self.gaps.get(
                (before.span, (factor if factor.span.text else marked).span), self.gap(before, text, piece)
            )
            text += (self.spelt("*") if piece[0].isdigit() else gap) + piece
        return text

    def gap(self, before: t.Expr, text: str, piece: str) -> str:
        """Between new neighbours. An author who writes `AB` gets no space between letters."""
        is_letter = isinstance(before, t.Symbol | t.Named) and len(self.bare(before)) == 1
        follows = re.match(r"[(\[]|[^\W\d_](?!\w)", piece)
        return "" if text.endswith("'") or (self.is_tight and is_letter and follows) else " "


class _LatexQuoter(_Quoter, printing.LatexPrinter):
    pass
