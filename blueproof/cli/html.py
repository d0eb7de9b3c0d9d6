"""The file behind `--html`. What makes a page is slow to import, so that waits until one is asked for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from blueproof.explaining import Explanation
    from blueproof.options import Options
    from blueproof.results import Report


class HtmlFile(NamedTuple):
    path: Path
    inputs: list[Path]

    def write(self, explanations: Sequence[Explanation], report: Report, title: str) -> None:
        from blueproof.outputs import write_whole
        from blueproof.pages import SIGNATURE, page
        from blueproof.terminal import summary

        text = page(explanations, title, summary=summary(report), notes=report.notes, errors=report.errors)
        write_whole(self.path, text, SIGNATURE, self.inputs)

    def write_as_written(self, report: Report, options: Options, title: str) -> None:
        from blueproof.explaining import AS_WRITTEN, explanations

        self.write(list(explanations(report, options, AS_WRITTEN)), report, title)


def html_file(path: Path | None, arguments: Iterable[object]) -> HtmlFile | None:
    """Refuses at once a path that could not be written later. The paths among `arguments` are the inputs."""
    if path is None:
        return None
    from blueproof.outputs import ensure_writable
    from blueproof.pages import SIGNATURE

    inputs = [each for each in arguments if isinstance(each, Path)]
    ensure_writable(path, SIGNATURE, inputs)
    return HtmlFile(path, inputs)
