"""`blueproof list`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path


def add_to(subparsers: _SubParsersAction[ArgumentParser]) -> None:
    summary = "find theorems in the built-in library"
    parser = subparsers.add_parser("list", help=summary, description=summary.capitalize() + ".")
    parser.set_defaults(run=run)
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="of a label, title, meaning, source or topic"
    )


def run(call: Namespace) -> int:
    from blueproof.terminal import Terminal, escaped, wants_colour
    from derivations import library

    terminal, blocks = Terminal(wants_colour(sys.stdout)), []
    for script in library.scripts():
        topic = Path(script.claims[0].span.source.name).stem.replace("_", " ")
        found = [
            claim
            for claim in script.claims
            if _has(call.words, topic, claim.section, claim.label, claim.title, claim.meaning, claim.source)
        ]
        if found:
            column = max(len(claim.label) for claim in found)
            lines = (f"  {it.label:{column}}  {'Mistake: ' * it.is_mistake}{it.title}" for it in found)
            blocks.append("\n".join([terminal.painted(topic.capitalize(), "bold"), *lines]))
    if not blocks:
        print(f"blueproof: no theorem matches `{escaped(' '.join(call.words))}`", file=sys.stderr)
        return 1
    print("\n\n".join(blocks))
    return 0


def _has(words: list[str], *fields: str) -> bool:
    text = " ".join(fields).casefold().replace("_", " ")
    return all(word.casefold().replace("_", " ") in text for word in words)
