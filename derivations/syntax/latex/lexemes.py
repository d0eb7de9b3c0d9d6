r"""The smallest pieces of TeX, each with its place in the author's text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derivations.syntax.source import InputError, Span
from derivations.syntax.tokens import LETTER, NUMBER, RAISED


class Lexeme(NamedTuple):
    text: str  # any white space is one " "
    span: Span


def _pattern(comment: str, rest: str) -> re.Pattern[str]:
    space = rf"(?P<space>(?:[\s\u200b\ufeff]|{comment}[^\r\n]*)+)"
    return re.compile(rf"{space}|\\[A-Za-z]+|\\.|{RAISED}|<=>|=>|->|>=|<=|{rest}|.", re.DOTALL)


# A statement keeps the language's whole words, such as `beta_hat` and `X_12`. In TeX, `X_My` is `X_M y`.
_STATEMENT = _pattern(r"\#", rf"!=|==|\*\*|{NUMBER}|{LETTER}(?:{LETTER}|[0-9\u0300-\u036f]|_(?=\w))*")
_FORMULA = _pattern(
    "%",
    r"\#+[1-9]|[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
    r"|[A-Za-z]+_(?:hat|tilde|bar|star)(?:_[A-Za-z0-9]+)?(?![A-Za-z])"
    rf"|[A-Za-z]+(?![\u0300-\u036f₀-ₜᵢⱼ])|{LETTER}[\u0300-\u036f]*[₀-ₜᵢⱼ]*",
)


def lex(span: Span, text: str | None = None, *, statement: bool = False) -> Iterator[Lexeme]:
    """`text` stands in for the source's own, with whatever is not mathematics blanked out."""
    source = span.source
    for found in (_STATEMENT if statement else _FORMULA).finditer(text or source.text, span.start, span.end):
        yield Lexeme(" " if found.lastgroup else found[0], Span(source, *found.span()))


class Argument(NamedTuple):
    lexemes: list[Lexeme]
    span: Span  # with its braces

    @property
    def text(self) -> str:
        return "".join(lexeme.text for lexeme in self.lexemes)


class Stream:
    """Lexemes that are read on demand, and can be put back."""

    def __init__(self, lexemes: Iterable[Lexeme]) -> None:
        self._rest = iter(lexemes)
        self._ahead: list[Lexeme] = []
        self.last: Lexeme | None = None

    def __iter__(self) -> Stream:
        return self

    def __next__(self) -> Lexeme:
        self.last = self._ahead.pop() if self._ahead else next(self._rest)
        return self.last

    def push(self, lexemes: list[Lexeme]) -> None:
        self._ahead.extend(reversed(lexemes))

    def peek(self) -> str:
        """The next text that is not white space, or nothing at the end."""
        for lexeme in reversed(self._ahead):
            if lexeme.text != " ":
                return lexeme.text
        for lexeme in self._rest:
            self._ahead.insert(0, lexeme)
            if lexeme.text != " ":
                return lexeme.text
        return ""

    def take(self) -> Lexeme:
        """The next lexeme that is not white space."""
        for lexeme in self:
            if lexeme.text != " ":
                return lexeme
        assert self.last
        raise InputError("syntax", f"`{self.last.span.text.strip()}` lacks what follows it", self.last.span)

    def accept(self, *texts: str) -> Lexeme | None:
        return self.take() if self.peek() in texts else None

    def argument(self) -> Argument:
        """A braced group, or one character, as in `\\hat xy` and `\\frac12`."""
        first = self.take()
        if first.text == "{":
            return self.until("}", first)
        if len(first.text) > 1 and first.text.isascii() and first.text[0].isalnum():
            head, rest = first.span.cut(first.text, 1)
            self.push([Lexeme(first.text[1:], rest)])
            first = self.last = Lexeme(first.text[0], head)
        return Argument([first], first.span)

    def optional(self) -> Argument | None:
        opener = self.accept("[")
        return self.until("]", opener) if opener else None

    def until(self, closer: str, opener: Lexeme) -> Argument:
        depth, inside = 0, list[Lexeme]()
        for lexeme in self:
            if lexeme.text == closer and not depth:
                return Argument(inside, opener.span.to(lexeme.span))
            depth += (lexeme.text == "{") - (lexeme.text == "}")
            inside.append(lexeme)
        raise InputError("syntax", f"this `{opener.text}` is never closed", opener.span)
