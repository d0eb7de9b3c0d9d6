"""A position in a list of tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from derivations.syntax.source import InputError, Span
from derivations.syntax.tokens import Token

T = TypeVar("T")

CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Cursor:
    def __init__(self, tokens: Iterable[Token], span: Span) -> None:
        # Kept in reverse, so that taking a token or cutting one in two costs the same anywhere.
        self._ahead = list(tokens)[::-1]
        last = self._ahead[0].span if self._ahead else span
        self._end = Token("end", "", last._replace(start=last.end))
        self.last = self._end

    @property
    def next(self) -> Token:
        return self._ahead[-1] if self._ahead else self._end

    def peek(self, ahead: int) -> Token:
        return self._ahead[-1 - ahead] if ahead < len(self._ahead) else self._end

    def take(self) -> Token:
        self.last = self._ahead.pop() if self._ahead else self._end
        return self.last

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.next.text in texts else None

    def expect(self, text: str) -> Token:
        if self.next.text != text:
            raise self.unexpected(f"`{text}`")
        return self.take()

    def finish(self) -> None:
        if self.next.kind != "end":
            raise self.unexpected("the end of the statement")

    def separated(self, read: Callable[[], T], separator: str = ",") -> tuple[T, ...]:
        items = [read()]
        while self.accept(separator):
            items.append(read())
        return tuple(items)

    def cut(self, length: int) -> None:
        """Make two words of the next one."""
        word = self.next
        if length >= len(word.text):
            return
        first, rest = word.span.cut(word.text, length)
        self._ahead[-1:] = (
            Token("word", word.text[length:], rest, tail=word.tail),
            word._replace(text=word.text[:length], span=first, tail=0),
        )

    def push(self, *tokens: Token) -> None:
        """Make these the next tokens."""
        self._ahead.extend(reversed(tokens))

    def bookmark(self) -> Callable[[], None]:
        """A function that comes back to this position."""
        ahead, last = list(self._ahead), self.last

        def restore() -> None:
            self._ahead, self.last = ahead, last

        return restore

    def since(self, first: Token) -> Span:
        return first.span.to(self.last.span)

    def unexpected(self, wanted: str) -> InputError:
        found = "the statement ends" if self.next.kind == "end" else f"found `{self.next.text}`"
        return InputError("syntax", f"expected {wanted}, but {found}", self.next.span)
