"""The built-in theorems: one `.proof` file beside this one for each topic."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from derivations.syntax.claims import Script
from derivations.syntax.reader import read

_BEFORE_SECTION = re.compile(r"^(?=section\b)", re.MULTILINE)
_LABEL = re.compile(r"^(?:claim|mistake) +([\w.\-]+):", re.MULTILINE)


def files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.proof"))


def labels() -> list[str]:
    return [label for path in files() for label in _LABEL.findall(path.read_text(encoding="utf-8"))]


def scripts(wanted: Callable[[str], bool] = lambda label: True) -> list[Script]:
    """Only wanted claims and their scopes are parsed, so one theorem costs the same in any library."""
    found = []
    for path in files():
        preamble, *sections = parts = _BEFORE_SECTION.split(path.read_text(encoding="utf-8"))
        needed = {part for part in parts if any(map(wanted, _LABEL.findall(part)))}
        if needed:
            # Blank lines stand for the other sections, to keep the line numbers.
            kept = (part if part in needed else "\n" * part.count("\n") for part in sections)
            found.append(read(preamble + "".join(kept), str(path), wanted=wanted))
    return found
