"""`blueproof grade`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace, _SubParsersAction
from functools import partial
from pathlib import Path

from blueproof.options import GRADING_TIMEOUT, Options


def add_to(subparsers: _SubParsersAction[ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "grade",
        help="grade derivations of a problem's claims",
        description="Grade each submission on each labelled claim of a problem: correct, wrong, incomplete, "
        "missing or review.",
        epilog="Exit status: 0 once all is graded, whatever the results; 2 for a wrong call or problem.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("problem", type=Path, metavar="PROBLEM", help="a .proof file: the declarations and the claims")
    add("submissions", nargs="+", type=Path, metavar="SUBMISSION", help="a file in any format, or a folder")
    add("--csv", type=Path, metavar="FILE", help="write a row for each submission and claim")
    add("--html", type=Path, metavar="DIR", help="write a page of feedback for each submission")
    add("--max-step", type=int, metavar="N", help="the most moves in one step (default: 3, and not all)")
    add("--macros", action="append", default=[], type=Path, metavar="FILE", help="take this file's macros")
    add("--seed", type=int, default=Options.seed, metavar="N", help="of the instances (default: %(default)s)")
    add(
        "--timeout",
        type=float,
        default=GRADING_TIMEOUT,
        metavar="SECONDS",
        help="for each claim of each submission (default: %(default)g)",
    )
    add("-j", "--jobs", type=int, default=1, metavar="N", help="grade in N processes")


def run(call: Namespace) -> int:
    from blueproof.cli.progress import with_bar
    from blueproof.cli.workers import pool
    from blueproof.grading import grade
    from blueproof.grading.reports import CSV_SIGNATURE, as_csv, as_text
    from blueproof.outputs import ensure_writable, write_whole

    inputs = [call.problem, *call.submissions]
    if call.csv:
        ensure_writable(call.csv, CSV_SIGNATURE, inputs)
    if call.html and call.html.exists() and not call.html.is_dir():
        raise ValueError(f"cannot write pages into {call.html}: it is not a folder")
    with pool(call.jobs) as executor:
        book = grade(
            *inputs,
            max_step=call.max_step,
            timeout=call.timeout,
            seed=call.seed,
            macros=call.macros,
            executor=executor,
            progress=partial(with_bar, unit="submission"),
        )
    if call.csv:
        write_whole(call.csv, as_csv(book), CSV_SIGNATURE, inputs)
    if call.html:
        from blueproof.grading.handouts import write_feedback

        write_feedback(book, call.html)
    print(as_text(book))
    return 0
