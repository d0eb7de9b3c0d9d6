"""Grade derivations against a problem.

A submission only proposes steps. Each is judged under the problem's assumptions and no others, so nothing
that a student declares or assumes can make a step true.
"""

from blueproof.grading.classes import grade
from blueproof.grading.records import Grade, Gradebook

__all__ = ["Grade", "Gradebook", "grade"]
