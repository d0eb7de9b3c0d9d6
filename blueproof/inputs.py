"""From what a user names (text, a file, a folder or standard input) to scripts."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from blueproof.options import Options
from derivations import library
from derivations.syntax.claims import Script
from derivations.syntax.reader import read
from derivations.syntax.scope import Scope

Input = str | PathLike[str]  # a string is the text itself
STANDARD_INPUT = Path("-")
SUFFIXES = (".proof",)  # what is taken from a folder


class UnreadableFile(OSError):
    """A file that is missing, cannot be opened or is not UTF-8."""


def gather(inputs: Sequence[Input], given: Input | None, options: Options) -> list[Script]:
    """What there is to check: the inputs, or with none the library."""
    if given is not None and not inputs:
        raise ValueError("given statements need an input to stand in front of")
    scripts = read_inputs(inputs, given) if inputs else library.scripts(options.selects)
    # A misspelt size would otherwise be ignored in silence.
    goals = (goal for script in scripts for claim in script.claims for goal in claim.goals)
    known = {name for goal in goals for name in goal.context.size_names}
    if known and (unknown := sorted(options.sizes.keys() - known)):
        raise ValueError(f"there is no free size {unknown[0]}: the sizes are {', '.join(sorted(known))}")
    return scripts


def read_inputs(inputs: Sequence[Input], given: Input | None = None) -> list[Script]:
    """The statements of `given` stand in front of each input. Its own claims and errors count once."""
    front = [] if given is None else [read_input(given)]
    scope = front[0].scope if front else None
    return [*front, *(read_input(each, scope) for named in inputs for each in _expanded(named))]


def read_input(source: Input, scope: Scope | None = None) -> Script:
    if isinstance(source, str):
        return read(source, scope=scope)
    path = Path(source)
    return read(read_text(path), "<stdin>" if path == STANDARD_INPUT else str(path), scope)


def read_text(path: Path) -> str:
    try:
        return (sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise UnreadableFile(f"cannot read {path}: {(error.strerror or str(error)).lower()}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableFile(f"{path}:{line}: this file is not UTF-8: save it again as UTF-8") from error


def _expanded(source: Input) -> Iterator[Input]:
    if isinstance(source, str) or not Path(source).is_dir():
        yield source
        return
    for path in sorted(Path(source).rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(source).parts)
        if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
            yield path
