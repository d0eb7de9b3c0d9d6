"""One link of a chain as a step: what to check, and what a failure of it would mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from blueproof.documents import prose, roles
from blueproof.documents.alternatives import Alternatives, Condition, goal_given
from blueproof.documents.definitions import span_of
from blueproof.documents.layout import CHECKED, EQUALS, Chain
from blueproof.documents.names import Names
from blueproof.documents.readings import Link, Reading, links
from derivations.syntax import tree as t
from derivations.syntax.analysis import sides, size_of
from derivations.syntax.claims import Step
from derivations.syntax.shapes import ShapeError
from derivations.syntax.sizes import ONE
from derivations.syntax.source import Fault, InputError
from derivations.syntax.substitution import written
from derivations.syntax.tokens import Token

FIRST_ORDER = ("its sign is marked as one", "it sets a derivative to zero")
# Names of estimates and projections, which have a formula even where the text gives none.
_DERIVED = re.compile(r"_(?:hat|tilde|bar|star)|^[PMH](?:_|$)")


@dataclass(frozen=True)
class Place:
    """The link `at` of the document's chain `number`, and what is in force there."""

    chain: Chain
    number: int
    at: int
    names: Names
    premises: tuple[t.Relation, ...] | None  # what an arrow before it assumes, or None if that was not read
    conditions: tuple[Condition, ...]
    trusted: frozenset[str] | None  # where the declarations are guesses, the names whose shapes are sure

    @property
    def is_last(self) -> bool:
        return self.at == len(self.chain.signs) - 1

    @property
    def is_alone(self) -> bool:
        return len(self.chain.signs) == 1


def skipped(link: Link, fault: Fault, reason: str) -> Step:
    return Step(_quoted(link), InputError(fault, reason, link.sign.span))


def unread(error: InputError) -> InputError:
    """With what to declare, where that would help."""
    message = re.sub(
        r"expected .*, but found `(\\.+|[^\w\s])`", r"`\1` is not understood here", error.message
    )
    if message.startswith("`const"):
        message = "it holds only up to a constant"
    elif name := re.fullmatch(r"`(\w+)` is not declared", message):
        message += (
            f": give its shape with `let {name[1]} : ...`, or its formula with `define {name[1]} = ...`"
        )
    return InputError("unread", message, error.span)


def unreadable(place: Place, link: Link, error: InputError, reading: Reading | None = None) -> Step:
    """A clash of shapes is an error where the reading is sure. Any other trouble is ours."""
    doubts = [*place.chain.excuses(place.at, place.at + 1), *_misreadings(place, reading)]
    subject = sides(reading.written)[0] if reading and place.at == 0 else None
    if isinstance(subject, t.Symbol) and error.span == link.sign.span:
        doubts.append(f"`{subject.name}` may stand for something else here")
        place.names.reused.add(subject.name)
    is_on_sizes = any(_equates_sizes(each.relation) for each in place.conditions)
    if is_on_sizes or re.search(r"\bsquare\b(?! root)|identified", place.chain.lead + place.chain.trail):
        doubts.append("the text may take some of these sizes to be equal")
    if not roles.is_certain_clash(error):
        error = unread(error)
    elif doubts and place.chain.role != "claim":
        error = InputError("unread", f"{error.message}, but {doubts[0]}", error.span)
    elif place.trusted is not None and (error.span == link.sign.span or not _is_borne_out(error, place)):
        error = InputError("question", f"are the shapes as guessed? If so, {error.message}", error.span)
    return Step(reading.written if reading else _quoted(link), error)


def _is_borne_out(error: InputError, place: Place) -> bool:
    """Guessed sizes may be one size under two names, unless they are the two sides of one matrix."""
    operands, trusted = cast(ShapeError, error).operands, place.trusted or frozenset()
    sizes = {size for operand in operands for size in operand.shape} - {ONE}
    symbols = (each.symbol for each in place.names.scope.context.declarations if each.symbol.name in trusted)
    return all(each.free <= trusted for each in operands) and any(sizes <= {*it.shape} for it in symbols)


def checked(place: Place, link: Link, reading: Reading, condition: str) -> Step:
    """`condition` is why it is no claim, if it is none. It is checked all the same, since it may hold."""
    span, premises, doubt = link.sign.span, place.premises or (), None
    qualifier = _qualifier(place, reading)
    if condition:
        doubt = InputError("unclaimed", condition, span)
    elif place.chain.role == "claim":
        pass
    elif reason := next(_reservations(place, reading, bool(qualifier)), ""):
        doubt = InputError("unread", f"it does not hold as read, but {reason}", span)
    elif place.trusted is not None and (question := _question(reading.written)):
        doubt = InputError("question", f"it does not hold as read: {question}", span)
    # For what is no claim, an alternative that could only skip it is not worth checking.
    usable = (
        each._replace(is_asserted=True) if condition else each
        for each in place.conditions
        if each.is_asserted or each.is_solution or not condition
    )
    conditions = (*(each for each in usable if each.relation != reading.written), *qualifier)
    is_guessed = place.trusted is not None and not condition
    earlier = (place.names.latest, place.names.first)
    sentence = place.chain.lead + place.chain.trail
    others = Alternatives(
        link, reading, premises, conditions, earlier, is_guessed, "" if condition else sentence
    )
    try:
        return Step(reading.written, goal_given(reading, premises), doubt=doubt, alternatives=others)
    except InputError as error:
        return Step(
            reading.written, goal_given(reading, ()), doubt=doubt or unread(error), alternatives=others
        )


def why_imposed(place: Place, reading: Reading) -> tuple[str, prose.Cue]:
    """Why the link is a condition and no claim, if it is, and the kind of condition."""
    chain, at, relation = place.chain, place.at, cast(t.Relation, reading.relation)
    if chain.role == "claim" or place.premises:
        return "", ""
    if chain.signs[at].text == "≟":
        return FIRST_ORDER[0], "condition"
    is_zero = chain.signs[at].text in EQUALS and any(isinstance(side, t.Zero) for side in sides(relation))
    if is_zero and any(map(_is_differential, (token for side in chain.sides for token in side))):
        return FIRST_ORDER[1], "condition"
    laws, cue = reading.scope.context.laws, prose.cue(chain.lead)
    if at and chain.signs[at - 1].text in CHECKED:
        is_solved = place.is_last and not sides(relation)[-1].free and bool(cue or chain.before_arrow)
        by_form = roles.why_a_condition(relation, laws) if is_solved else ""
        return (by_form, "case") if by_form.startswith("it pins") else ("", "")
    by_form = roles.why_a_condition(relation, laws)
    if by_form.startswith("it ties") and re.match(r"\W*for (?:all|any|every)\b", chain.trail):
        by_form = ""
    kind = (
        cue if cue in ("assumption", "case") else "case" if roles.is_special_case(relation) else "condition"
    )
    # With nothing to pin down, what is said of a defined name can only be a claim about it.
    is_supposed = cue in ("assumption", "case") or not any(
        isinstance(it, t.Named) for it in written(relation)
    )
    is_supposed = is_supposed and not (cue == "condition" and roles.works_out_a_derivative(relation))
    if cue and (by_form or (place.is_alone and is_supposed)):
        return "its sentence introduces it as one", kind
    if place.is_alone and chain.before_arrow and not chain.after_arrow:
        return "an arrow follows it", kind if by_form else "case"
    return by_form, kind


def _equates_sizes(relation: t.Relation) -> bool:
    sizes = [size_of(side) for side in sides(relation)]
    return isinstance(relation, t.Compare) and relation.operator == "=" and all(sizes) and len({*sizes}) > 1


def _is_differential(token: Token) -> bool:
    return token.text in ("∇", "∂") or token.text.startswith("D_")


def _misreadings(place: Place, reading: Reading | None) -> Iterator[str]:
    chain = place.chain
    yield from (chain.doubts[side] for side in (place.at, place.at + 1) if side in chain.doubts)
    if reading:
        yield from reading.doubts
        yield from place.names.doubts(reading.written, place.number)
        if place.is_alone and (reused := sorted(reading.written.free & place.names.reused)):
            yield f"`{reused[0]}` was given another shape in this section"
        if place.is_alone and roles.is_general_rule(reading.written, place.names.own):
            yield "it may be a general rule, in letters that have another meaning here"


def _reservations(place: Place, reading: Reading, is_qualified: bool) -> Iterator[str]:
    chain = place.chain
    yield from _misreadings(place, reading)
    if place.premises is None:
        yield "what comes before its arrow was not read"
    if chain.has_intercept and roles.may_need_an_intercept(reading.written):
        yield "the text puts a constant among the regressors: declare that with `define X = [ones(n), Z]`"
    lead, trail = chain.lead * (place.at == 0), chain.trail * (place.is_last and not is_qualified)
    # After a worked chain, "such that" draws a conclusion.
    trail = "" if not place.is_alone and re.match(r"\W*such that", trail) else trail
    reasons = roles.why_unsure(cast(t.Relation, reading.relation), reading.scope.context.laws)
    yield from filter(None, (reasons, prose.reservation(lead, trail)))


def _qualifier(place: Place, reading: Reading) -> list[Condition]:
    """The relation in "for all `x != 0`" or "if `A = A'`" after the chain, where it can be read."""
    with suppress(InputError):
        if place.chain.qualifier and place.chain.qualifier.signs[0].text in CHECKED:
            found = [link.read(reading.scope) for link in links(place.chain.qualifier)]
            if not any(isinstance(each.relation, InputError) for each in found):
                return [Condition(each.written, is_asserted=True) for each in found]
    return []


def _question(relation: t.Relation) -> str:
    """With guessed declarations, a failure may show only what we were not told."""
    if any(isinstance(part, t.Moment | t.Distributed) for part in written(relation)):
        return "are the random names and their moments as guessed?"
    left, right = (side.free for side in sides(relation))
    loose = sorted(left ^ right) or sorted(filter(_DERIVED.search, left))
    return f"is `{loose[0]}` tied to the other names in a way that was not read?" if loose else ""


def _quoted(link: Link) -> t.Relation:
    """A relation whose sides are only their text."""

    def quoted(side: list[Token]) -> t.Symbol:
        span = span_of(side or [link.sign])
        return t.Symbol(" ".join(span.text.split()) if side else "...", span=span)

    operator = cast(Any, "=" if link.sign.text in EQUALS else link.sign.text.replace("~", "∼"))
    return t.Compare(quoted(link.left), operator, quoted(link.right), span=link.sign.span)
