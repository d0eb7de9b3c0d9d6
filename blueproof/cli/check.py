"""`blueproof check`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from blueproof.cli.html import html_file
from blueproof.options import Options

if TYPE_CHECKING:
    from blueproof.results import Report


def add_to(subparsers: _SubParsersAction[ArgumentParser]) -> None:
    parser = subparsers.add_parser(
        "check",
        help="prove or refute every claim",
        description="Prove or refute every claim. With no PATH, check the built-in library.",
        epilog="Exit status: 0 if every claim holds and every mistake is caught; "
        "1 if not, or if nothing was checked; 2 for a wrong call or an unreadable file.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="a file, a folder, or - for standard input")
    add(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="print one JSON object and nothing else",
    )
    add("--format", choices=("text", "json", "github"), help="github: annotations for a pull request")
    add("--html", type=Path, metavar="FILE", help="also write the report as one page that needs nothing else")
    add("--certificates", type=Path, metavar="FILE", help="also save the proofs, for `blueproof replay`")
    add("--given", type=Path, metavar="FILE", help="put this file's statements in front of each input")
    add("--only", action="append", default=[], metavar="PATTERN", help="only labels that contain this")
    add("--size", action="append", default=[], type=_size, metavar="T=60", help="pin a size of the instances")
    add("--digits", type=int, default=Options.digits, metavar="N", help="precision (default: %(default)s)")
    add("--seed", type=int, default=Options.seed, metavar="N", help="of the instances (default: %(default)s)")
    add(
        "--timeout",
        type=float,
        default=Options.timeout,
        metavar="SECONDS",
        help="for each claim (default: %(default)g)",
    )
    add("--require-proof", action="store_true", help="fail a claim that is only tested")
    add("--show-skipped", action="store_true", help="list what was skipped, with the reasons")
    add("--allow-empty", action="store_true", help="succeed even if nothing was checked")
    add("--watch", action="store_true", help="check again on every save, and only what changed")
    add("-j", "--jobs", type=int, default=1, metavar="N", help="check sections in N processes")
    add_reading_options(parser)


def add_reading_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("documents").add_argument
    add("--macros", action="append", default=[], type=Path, metavar="FILE", help="take this file's macros")
    add("--root", type=Path, metavar="DIR", help="read inputs below this folder (default: the file's own)")
    kinds = ("proof", "tex", "md", "ipynb", "lyx")
    add("--as", dest="kind", choices=kinds, help="what standard input holds (default: told from its content)")


def run(call: Namespace) -> int:
    from blueproof.checking import check_scripts
    from blueproof.cli.progress import with_bar
    from blueproof.cli.workers import pool
    from blueproof.inputs import Reading, gather
    from blueproof.terminal import Terminal, wants_colour

    options = Options(
        call.digits, call.seed, call.timeout, call.require_proof, dict(call.size), (*call.only,)
    )
    page = html_file(call.html, [*call.paths, call.given])
    if not (call.paths or page) and call.format in (None, "text"):
        # The library's table says only that each mistake was caught.
        options = replace(options, diagnose_mistakes=False)
    if call.certificates:
        from blueproof.certifying import CertificateFile

        certificates = CertificateFile(call.certificates, [*call.paths, call.given])
        options = replace(options, certificates=True)

    def show(report: Report) -> Report:
        report = replace(report, may_be_empty=call.allow_empty)
        terminal = Terminal(wants_colour(sys.stdout), call.show_skipped)
        if call.format == "github":
            from blueproof.annotations import commands

            print(*commands(report, show_skipped=call.show_skipped), sep="\n")
        else:
            print(
                report.to_json()
                if call.format == "json"
                else terminal.report(report, as_table=not call.paths)
            )
        if page:
            page.write_as_written(report, options, ", ".join(map(str, call.paths)) or "The built-in library")
        if call.certificates:
            certificates.write(report)
        return report

    if call.watch:
        from blueproof.cli.watch import watch

        watch(call, options, show)
        return 0
    scripts = gather(call.paths, call.given, options, Reading(call.macros, call.root, call.kind))
    with pool(call.jobs) as executor:
        report = check_scripts(scripts, options, executor, with_bar)
    return 0 if show(report).ok else 1


def _size(argument: str) -> tuple[str, int]:
    name, _, value = (part.strip() for part in argument.partition("="))
    if not (name and value.isdecimal()):
        raise ArgumentTypeError(f"expected a size and a whole number, as in T=60, not {argument!r}")
    return name, int(value)
