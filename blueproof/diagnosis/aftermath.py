"""What a wrong step does to the rest of its claim, so that one slip reads as one slip."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from blueproof.diagnosis.suspect import Suspect
from blueproof.judging import Ruling
from blueproof.quoting import with_short_quotes
from blueproof.results import FAILING, HOLDING, Verdict, worst
from derivations.syntax.source import InputError
from derivations.syntax.steps import net


def aftermath(suspect: Suspect) -> Iterator[str]:
    steps, wrong = suspect.judgement.steps, suspect.ruling
    after = [it for it in steps[suspect.at + 1 :] if it.verdict != "skipped"]
    echo = next((it for it in suspect.later[:1] if it.verdict in FAILING), None)
    bridge = _bridge(suspect, echo) if echo else None
    here = "this line" if wrong is suspect.judgement.decisive else f"line {wrong.step.span.line}"
    others = [it for it in steps if it.verdict in FAILING and it is not suspect.judgement.decisive]
    for other in others:
        line = other.step.span.line
        name = "the next step" if other is echo and line == wrong.step.span.line else f"line {line}"
        if other is echo and bridge in HOLDING:
            yield f"{name} fails only because it starts from this slip"
        else:
            yield f"{name} is {other.verdict} too" + f": {with_short_quotes(other.message)}" * (
                other.verdict == "invalid"
            )
    if wrong.for_ends or not after:
        return
    if all(it.verdict in HOLDING for it in after) and (suspect.later or _has_arrows(suspect)):
        yield f"the later step{'s follow' if after[1:] else ' follows'} from {here}"
    result = _result(suspect, bridge)
    if result in HOLDING:
        yield f"the result holds in spite of {here}"
    elif result == "refuted":
        yield "the result is false as well"


def _bridge(suspect: Suspect, echo: Ruling) -> Verdict | None:
    """On the leap over the wrong line. Where the ends and all the other equations hold, so does that."""
    ends = suspect.judgement.ends
    if ends and all(it.verdict in HOLDING for it in ends) and _is_otherwise_sound(suspect):
        return "tested"
    return _verdict(suspect, [suspect.ruling, echo])


def _is_otherwise_sound(suspect: Suspect) -> bool:
    """Whether the claim is one chain of equations, which hold except on either side of the wrong line."""
    steps, beside = suspect.judgement.steps, (suspect.at, suspect.at + 1)
    return (
        len(suspect.chain) == len(steps)
        and all(getattr(it.step.written, "operator", "") == "=" for it in steps)
        and all(it.verdict in HOLDING for at, it in enumerate(steps) if at not in beside)
    )


def _has_arrows(suspect: Suspect) -> bool:
    argument = suspect.claim.argument
    return argument is not None and set(argument.arrows) == {"=>"}


def _result(suspect: Suspect, bridge: Verdict | None) -> Verdict | None:
    if not (suspect.later or _has_arrows(suspect)):
        return None
    if suspect.judgement.ends:
        return worst(it.verdict for it in suspect.judgement.ends)
    # The ends of a chain are not judged where one of its lines has no meaning.
    if len(suspect.chain) < len(suspect.judgement.steps) or _has_arrows(suspect):
        return None
    # A condition in the middle is not granted to the ends, so they may fail although every step holds.
    takes_nothing = not any(it.conditions for it in suspect.chain)
    if bridge in HOLDING and takes_nothing and _is_otherwise_sound(suspect):
        return bridge
    return bridge if bridge and len(suspect.chain) == 2 else _verdict(suspect, suspect.chain)


def _verdict(suspect: Suspect, steps: Sequence[Ruling]) -> Verdict | None:
    """On the leap from the first side of these steps to their last."""
    if any(it.verdict == "skipped" for it in steps):
        return None
    try:
        goal = suspect.goal(net(suspect.scope.current(it.step.written for it in steps)))
    except InputError:
        return None
    return suspect.verdict(goal) if goal else None
