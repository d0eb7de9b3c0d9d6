"""`blueproof explain`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path

from blueproof.cli.html import html_file
from blueproof.options import Options

HANDBOOK = "A handbook of proofs in matrix algebra"


def add_to(subparsers: _SubParsersAction[ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "explain",
        help="show a proof in short steps, with a reason for each",
        description="Show proofs in short steps, with a reason for each and the part that each assumption "
        "plays. With no LABEL or FILE, explain the whole built-in library.",
        epilog="The exit status is that of `blueproof check`.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("subject", nargs="?", metavar="LABEL|FILE", help="a theorem of the library, a file, or -")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--latex", action="store_true", help="print each proof as an align environment")
    form("--html", type=Path, metavar="FILE", help="write one page that needs nothing else")
    add("--given", type=Path, metavar="FILE", help="put this file's statements in front of the input")
    add("--macros", action="append", default=[], type=Path, metavar="FILE", help="take this file's macros")
    add("--root", type=Path, metavar="DIR", help="read inputs below this folder (default: the file's own)")
    add("--only", action="append", default=[], metavar="PATTERN", help="only labels that contain this")
    add("--brief", action="store_true", help="leave out the search for why each assumption is needed")
    add("--seed", type=int, default=Options.seed, metavar="N", help="of the instances (default: %(default)s)")
    add("--timeout", type=float, default=Options.timeout, metavar="SECONDS", help="for each search")
    add("-j", "--jobs", type=int, default=1, metavar="N", help="explain sections in N processes")


def run(call: Namespace) -> int:
    from blueproof.cli.progress import with_bar
    from blueproof.cli.workers import pool
    from blueproof.explaining import Depth, explanations, report_on
    from blueproof.explaining.as_latex import as_latex
    from blueproof.explaining.as_proof import as_proof
    from blueproof.inputs import Reading

    options = Options(seed=call.seed, timeout=call.timeout, only=(*call.only,))
    subject = label_or_file(call.subject)
    output = html_file(call.html, [subject, call.given])
    depth = Depth(assumptions=not (call.brief or call.latex), examples=bool(output))
    with pool(call.jobs) as executor:
        report = report_on(subject, call.given, options, Reading(call.macros, call.root), executor, with_bar)
        found = list(with_bar(explanations(report, options, depth, executor), len(report.claims)))
    if output:
        output.write(found, report, str(subject or HANDBOOK))
    else:
        print(as_latex(found, report) if call.latex else as_proof(found, report))
    return 0 if report.ok else 1


def label_or_file(argument: str | None) -> str | Path | None:
    """A label has dots too, so a name is a file's if it exists or could be nothing else."""
    from blueproof.inputs import KINDS

    if argument is None:
        return None
    path = Path(argument)
    is_file = argument == "-" or path.exists() or path.suffix[1:].lower() in KINDS or path.name != argument
    return path if is_file else argument
