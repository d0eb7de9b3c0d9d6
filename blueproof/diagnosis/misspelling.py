""" "Did you mean", for a name or a property that could not be read."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_WORD = 40
MOST_GUESSES = 2
_SHORT_FORMS = {"pd": "positive definite", "spd": "positive definite", "psd": "positive semidefinite"}
_SYNONYMS = {"nonsingular": "invertible", "antisymmetric": "skew-symmetric", "orthonormal": "orthogonal"}


def guesses(word: str, known: Iterable[str]) -> list[str]:
    """
    >>> guesses("Sigam", ["X", "Sigma"]), guesses("Ax", ["A", "X"]), guesses("C", ["A", "B"])
    (['Sigma'], ['AX'], [])
    """
    names = [name for name in known if len(name) <= LONGEST_WORD and name[-1] not in "*("]
    if len(word) > LONGEST_WORD:
        return []
    plain = _plain(word)
    meant = (_SHORT_FORMS | _SYNONYMS).get(plain)
    if same := [name for name in names if _plain(name) == plain or name == meant]:
        return same[:MOST_GUESSES]
    if near := get_close_matches(plain, [_plain(it) for it in names], n=1, cutoff=0.7):
        return [name for name in names if _plain(name) in near][:MOST_GUESSES]
    # A run of letters is a product, in which one may have the wrong case.
    letters = [letter if letter in names else letter.swapcase() for letter in word]
    return ["".join(letters)] if all(letter in names for letter in letters) else []


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, word.lower()))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    found = guesses(word, known)
    return f": did you mean {' or '.join(f'`{each}`' for each in found)}?" if found else ""
