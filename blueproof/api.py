"""The Python interface."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

from blueproof.checking import check_scripts
from blueproof.inputs import Input, Reading, gather
from blueproof.options import Options
from blueproof.results import Report

if TYPE_CHECKING:
    from concurrent.futures import Executor


def check(
    *inputs: Input,
    given: Input | None = None,
    digits: int = Options.digits,
    seed: int = Options.seed,
    timeout: float = Options.timeout,
    require_proof: bool = False,
    sizes: Mapping[str, int] | None = None,
    only: str | Sequence[str] = (),
    macros: Sequence[str | PathLike[str]] = (),
    root: str | PathLike[str] | None = None,
    executor: Executor | None = None,
) -> Report:
    """Check text (a string), files and folders (each a `Path`), or with no input the library.

    Each is in the `.proof` language or is a document. For documents, `macros` names files of macros, and
    `root` the folder below which inputs are read.

    Bad input comes back as a verdict. Only an unreadable file (`UnreadableFile`) or a wrong option
    (`ValueError`) raises.

    >>> [claim] = check("claim: X(X'X)^-1 X'X = X", given="let X : n x k").claims
    >>> claim.verdict, claim.conditions
    ('proved', ["X'X is invertible"])
    """
    patterns = (only,) if isinstance(only, str) else tuple(only)
    options = Options(digits, seed, timeout, require_proof, dict(sizes or {}), patterns)
    return check_scripts(gather(inputs, given, options, Reading(macros, root)), options, executor)
