"""Check matrix-algebra derivations: a proof for all sizes, or the wrong line and a small counterexample.

>>> import blueproof
>>> report = blueproof.check('''
... let A, B : n x n
... claim right: (AB)' = B'A'
... claim wrong: (AB)' = A'B'
... ''')
>>> report.ok, [claim.verdict for claim in report.claims]
(False, ['proved', 'refuted'])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from blueproof.api import check
    from blueproof.exercises import exercise
    from blueproof.grading import grade
    from blueproof.inputs import UnreadableFile
    from blueproof.notebook import explain, load_ipython_extension
    from blueproof.results import ClaimResult, Report
    from blueproof.verifying import verify

__all__ = [
    "ClaimResult",
    "Report",
    "UnreadableFile",
    "check",
    "exercise",
    "explain",
    "grade",
    "load_ipython_extension",
    "verify",
]
__version__ = "0.1.0"

# Every pytest run imports this package for its plugin, so nothing is loaded until it is asked for.
_HOMES = {"check": "api", "UnreadableFile": "inputs", "ClaimResult": "results", "Report": "results"}
_HOMES |= {"explain": "notebook", "load_ipython_extension": "notebook", "verify": "verifying"}
_HOMES |= {"exercise": "exercises", "grade": "grading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'blueproof' has no attribute {name!r}")
    return getattr(import_module(f"blueproof.{_HOMES[name]}"), name)
