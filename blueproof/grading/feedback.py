"""What a student is told of a line."""

from __future__ import annotations

from dataclasses import replace

from blueproof.checking import Section
from blueproof.grading.attempts import Line
from blueproof.grading.records import Grade, Remark, Result
from blueproof.options import Options
from blueproof.quoting import clipped, with_short_quotes
from blueproof.results import FAILING
from blueproof.terminal import advice
from derivations.syntax.claims import Argument, Goal
from derivations.syntax.printing import latex


def remark(line: Line) -> Remark:
    step, span = line.step, line.span
    typeset = latex(step.written) if step and isinstance(step.goal, Goal) else ""
    text = clipped(span.source.line(span.line).strip())
    return Remark(span.line, line.status, with_short_quotes(line.message), text, typeset, span.source.cell)


def grade_at(grade: Grade, result: Result, line: Line) -> Grade:
    cell = line.span.source.cell
    message = f"cell {cell}: " * (cell is not None) + with_short_quotes(line.message or "this step is false")
    return replace(grade, result=result, line=line.span.line, message=message)


def with_diagnosis(grade: Grade, line: Line, options: Options) -> Grade:
    """The counterexample and the repair, found as `check` finds them, but under the problem's assumptions."""
    claim, step = line.passage.claim, line.step
    if not (step and claim.scope) or (isinstance(step.goal, Goal) and not line.goal):
        return grade
    scope = replace(claim.scope, context=line.goal.context) if line.goal else claim.scope
    alone = replace(step, goal=line.goal or step.goal, doubt=None, alternatives=tuple)
    claim = replace(
        claim, label="", steps=(alone,), ends=(), argument=Argument((((step.written,),),)), scope=scope
    )
    if (found := Section([claim], options).result(0)).verdict not in FAILING:
        return grade
    # The assumptions are the teacher's, so only a repair of the step is of use to a student.
    found = replace(
        found, suggestions=[it for it in found.suggestions if it.kind not in ("assume", "declare")]
    )
    notes = [f"the problem does not grant `{it}`" for it in line.ungranted if it.free & step.written.free]
    message = "; ".join([found.message, *notes[:1], *list(advice(found))[:1]])
    return replace(grade_at(grade, "wrong", replace(line, message=message)), diagnosis=found)
