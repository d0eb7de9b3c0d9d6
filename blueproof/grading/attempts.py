"""One student's attempt at one target: which steps are accepted, and whether those arrive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from blueproof.grading.forms import gist
from blueproof.grading.joining import Joined
from blueproof.grading.leaps import Shown, after_citing, keeps_folded, restates, shows_its_move, why_too_large
from blueproof.grading.problems import Target
from blueproof.grading.records import Status
from blueproof.grading.submissions import Passage
from blueproof.grading.truth import Effort, Finding, Referee, in_problem, presumed, with_lemmas
from blueproof.results import FAILING, HOLDING
from derivations.kernel.proof import Proved
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides
from derivations.syntax.claims import Goal, Step
from derivations.syntax.source import InputError, Span

RESTATED = "this only restates the claim: show the steps between its sides"
_STATUS_OF_FAULT: dict[str, Status] = {"shape": "wrong", "meaning": "wrong", "unclaimed": "ignored"}


@dataclass
class Line:
    """A true step is a `leap` until it is accepted. `goal` is the step in the problem's context."""

    passage: Passage
    span: Span
    status: Status
    message: str = ""
    step: Step | None = None
    goal: Goal | None = None
    finding: Finding | None = None
    ungranted: tuple[t.Relation, ...] = ()  # what the student assumed there, and the problem does not


class Attempt:
    def __init__(self, target: Target, referee: Referee, largest: int | None, deadline: float) -> None:
        self.target, self.referee, self.largest, self.deadline = target, referee, largest, deadline
        self.whole = referee.finding(target.goal, deadline).effort
        self.own: Sequence[Passage] = ()
        self.lines: list[Line] = []
        self.joined = Joined()
        self.granted: list[Shown] = []  # the earlier parts
        self.lemmas: list[Proved] = []  # their proofs
        self.shown: list[Shown] = []

    def grant(self, earlier: Target) -> None:
        """Let an earlier part be cited, if all that it assumed is assumed here."""
        then, now = earlier.goal.context, self.target.goal.context
        if {*then.assumptions} <= {*now.assumptions} and {*then.declarations} <= {*now.declarations}:
            found = self.referee.finding(earlier.goal, self.deadline)
            self.lemmas += [found.proof] if found.proof else []
            for relation in earlier.statements:
                self.granted.append(Shown(relation, found.effort or Effort(1, frozenset())))
                self.joined.add(gist(relation))

    def take(self, passages: Sequence[Passage]) -> None:
        """The first call brings the work on this target, and later ones whatever else may help."""
        self.own = self.own or passages
        self.lines += (line for passage in passages for line in self._lines(passage))
        # A lemma may follow its use. Only what is already accepted is ever cited, so nothing is circular.
        while sum(self._accept(line) for line in self.lines if line.finding and line.status != "accepted"):
            self.shown += self._chains()

    def arrives(self) -> bool:
        """Earlier parts may add up to the claim by themselves, but the student has still to say how."""
        claim = self.target.goal.relation
        own = (it.goal for it in self.lines if it.status == "accepted" and it.passage in self.own)
        has_worked = any(any(gist(goal.relation).parts) or not any(gist(claim).parts) for goal in own if goal)
        return has_worked and any(self.joined.gives(gist(it)) for it in self.target.statements)

    def has_own_steps(self) -> bool:
        return any(line.finding and line.message != RESTATED for line in self.lines)

    def _lines(self, passage: Passage) -> Iterator[Line]:
        claim = passage.claim
        for step in (None,) if claim.error else claim.steps:
            source = step.goal if step else claim.error
            if isinstance(source, InputError):
                span = source.span if source.span.source.text or not step else step.span
                yield Line(passage, span, _STATUS_OF_FAULT.get(source.fault, "review"), source.message, step)
            elif step and source:
                yield self._judged(Line(passage, step.span, "leap", step=step), step, source)

    def _judged(self, line: Line, step: Step, written: Goal) -> Line:
        target = self.target.goal
        line.goal = in_problem(written, target)
        line.ungranted = tuple(
            it for it in written.context.assumptions if it not in target.context.hypotheses
        )
        found = self.referee.finding(line.goal, self.deadline)
        if found.verdict in FAILING and (doubt := step.doubt or self._other_reading(step)):
            return replace(line, status=_STATUS_OF_FAULT.get(doubt.fault, "review"), message=doubt.message)
        if found.verdict not in HOLDING:
            return replace(
                line, status="wrong" if found.verdict in FAILING else "review", message=found.message
            )
        for need in presumed(line.goal, target):
            if (verdict := self.referee.finding(need, self.deadline).verdict) not in HOLDING:
                why = "the problem does not grant" if verdict in FAILING else "could not be decided"
                message = f"this step takes for granted that `{need.relation}`, which {why}"
                return replace(
                    line, status="wrong" if verdict in FAILING else "review", message=message, goal=None
                )
        return replace(line, finding=found)

    def _other_reading(self, step: Step) -> InputError | None:
        """A document's step may have been misread, and that must not count against its author."""
        for goal, excuse, given in step.alternatives():
            other = in_problem(goal, self.target.goal)
            if excuse and not given and self.referee.finding(other, self.deadline).verdict in HOLDING:
                return excuse
        return None

    def _accept(self, line: Line) -> bool:
        assert line.goal and line.finding
        relation, effort = line.goal.relation, line.finding.effort
        if restates(relation, self.target) and not self._concludes(line):
            line.status, line.message = "leap", RESTATED
            return False
        if any(gist(relation).parts) and not self.joined.gives(gist(relation)):
            effort = effort or with_lemmas(line.goal, self._proofs(), self.deadline)
            if not effort:
                line.status, line.message = (
                    "review",
                    "this step held on every instance, but no proof was found",
                )
                return False
            cited = [
                *self._premises(line),
                *(it for it in self.granted + self.shown if it.is_quoted_in(relation)),
            ]
            rest, is_folded = after_citing(effort, cited), keeps_folded(relation, self.target)
            if why := why_too_large(rest, self.whole, self.largest, is_folded=is_folded):
                line.status, line.message = "leap", why
                return False
        line.status, line.message = "accepted", ""
        self.joined.add(gist(relation))
        self.shown += [Shown(relation, effort)] if effort else []
        return True

    def _concludes(self, line: Line) -> bool:
        """Whether the claim is stated as the last step of an argument, and not in place of one."""
        assert line.goal and line.finding
        relation, effort = line.goal.relation, line.finding.effort
        if self.arrives():
            return True
        if not effort:
            return False
        grounds = self._premises(line)
        if gist(relation).kind != "=":
            grounds += (each for each in self.shown if each.is_quoted_in(relation))
        return any(each.effort.uses & effort.uses for each in grounds) or (
            effort.moves == 1 and shows_its_move(relation)
        )

    def _premises(self, line: Line) -> list[Shown]:
        """What stands before its arrow, if that was derived, and is more than the problem's own premise."""
        given = [gist(each) for each in self.target.goal.context.hypotheses]
        premises = [it for it in map(gist, line.ungranted) if not any(map(it.says, given))]
        return [each for each in self.shown if any(map(gist(each.relation).says, premises))]

    def _chains(self) -> Iterator[Shown]:
        """The ends of each run of accepted equations, which may be cited as one result."""
        run: Shown | None = None
        for line in self.lines:
            relation, effort = line.goal and line.goal.relation, line.finding and line.finding.effort
            if not (line.status == "accepted" and effort and isinstance(relation, t.Compare)):
                run = None
            elif run and relation.operator == "=" and sides(run.relation)[1] == relation.left:
                both = Effort(run.effort.moves + effort.moves, run.effort.uses | effort.uses)
                run = Shown(replace(relation, left=sides(run.relation)[0]), both)
                yield from [run] * (run not in self.shown)
            else:
                run = Shown(relation, effort) if relation.operator == "=" else None

    def _proofs(self) -> list[Proved]:
        accepted = (line.finding for line in self.lines if line.status == "accepted" and line.finding)
        return [*self.lemmas, *(each.proof for each in accepted if each.proof)]
