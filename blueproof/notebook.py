"""Jupyter: explanations that render themselves, and the `%%proof` cell magic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from blueproof.checking import check_scripts
from blueproof.explaining import AS_WRITTEN, Explanation, explanations, report_on
from blueproof.explaining.as_latex import as_latex
from blueproof.explaining.as_proof import as_proof
from blueproof.inputs import Input
from blueproof.options import Options
from blueproof.results import Report
from blueproof.terminal import summary
from derivations.syntax.reader import read
from derivations.syntax.scope import Scope


@dataclass(frozen=True, repr=False)
class Explained:
    """As a string it is `.proof` text, and in a notebook it is typeset."""

    report: Report
    claims: Sequence[Explanation]

    @property
    def latex(self) -> str:
        return as_latex(self.claims, self.report)

    def __repr__(self) -> str:
        return as_proof(self.claims, self.report)

    def _repr_html_(self) -> str:
        from blueproof.pages import fragment

        return fragment(
            self.claims, summary=summary(self.report), notes=self.report.notes, errors=self.report.errors
        )


def explain(
    subject: Input, *, given: Input | None = None, seed: int = Options.seed, timeout: float = Options.timeout
) -> Explained:
    """Explain a theorem of the library (its label), `.proof` text (any other string) or a file (a `Path`).

    >>> print(explain("let A, B : n x n\\nclaim: A^-1 (A + AB) = I + B"))
    let A : n x n
    let B : n x n
    <BLANKLINE>
    # To show: A^-1 (A + A B) = I + B
    claim:
        A^-1 (A + A B)
          = A^-1 A + A^-1 A B   # multiply out
          = I + B               # cancel `A^-1 A`
    ...
    """
    options = Options(seed=seed, timeout=timeout)
    report = report_on(subject, given, options)
    return Explained(report, list(explanations(report, options)))


def report_html(report: Report) -> str:
    return Explained(report, list(explanations(report, depth=AS_WRITTEN)))._repr_html_()


class ProofMagic:
    """Check the cell as `.proof` text.

    %%proof             the cell stands alone
    %%proof continue    in the scope of the last cell that stood alone
    %%proof explain     in short steps, with the part that each assumption plays
    """

    WORDS = ("continue", "explain")

    def __init__(self) -> None:
        self.scope: Scope | None = None

    def __call__(self, line: str, cell: str) -> Report | Explained:
        words = line.split()
        if unknown := [word for word in words if word not in self.WORDS]:
            from IPython.core.error import UsageError

            raise UsageError(f"%%proof takes `continue` and `explain`, not `{unknown[0]}`")
        # The magic's own line is the first of the cell.
        script = read("\n" + cell, "cell", self.scope if "continue" in words else None)
        if "continue" not in words:
            self.scope = script.scope
        report = check_scripts([script], Options())
        return Explained(report, list(explanations(report))) if "explain" in words else report


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(ProofMagic(), "cell", "proof")
