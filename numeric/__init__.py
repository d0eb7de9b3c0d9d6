"""Whether a claim holds on instances: exact arithmetic refutes, and mpmath confirms."""

from numeric.examiner import Examiner
from numeric.findings import Counterexample, Finding
from numeric.standalone import check, instances

__all__ = ["Counterexample", "Examiner", "Finding", "check", "instances"]
