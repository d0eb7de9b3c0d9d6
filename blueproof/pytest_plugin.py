"""The pytest plugin: each claim of each `.proof` file is a test, and the run ends with their table.

Every pytest run loads this module, so it imports nothing of the product until it meets such a file.
"""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path

import pluggy
import pytest

ROW = "blueproof_row"  # the attribute of a test report that carries its row, across xdist workers too


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("blueproof", "checking .proof files").addoption
    add("--blueproof-digits", type=int, metavar="N", help="precision of the numeric check")
    add("--blueproof-seed", type=int, metavar="N", help="seed of the instances")
    add("--blueproof-timeout", type=float, metavar="SECONDS", help="time limit for each claim")
    add("--blueproof-require-proof", action="store_true", help="fail a claim that is only tested")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".proof":
        return None
    from blueproof.pytest_items import ProofFile

    return ProofFile.from_parent(parent, path=file_path)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pluggy.Result[pytest.TestReport], None]:
    outcome = yield
    if call.when == "call" and (row := getattr(item, ROW, None)):
        setattr(outcome.get_result(), ROW, list(row))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> Generator[None, object, None]:
    yield  # so that the table comes after every other summary
    reports = [each for kind in terminalreporter.stats.values() for each in kind if hasattr(each, ROW)]
    if reports:
        from blueproof.terminal import Row, Terminal

        reports.sort(key=lambda report: report.location[:2])
        rows = [Row(*getattr(report, ROW)) for report in reports]
        terminalreporter.section("which identities hold")
        terminalreporter.line(Terminal(colour=terminalreporter.hasmarkup).table(rows))
