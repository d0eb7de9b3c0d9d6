#!/usr/bin/env python3
"""Set up a virtual environment in .venv if need be, then run one task in it.

    python3 run.py verify    prove and check the built-in library
    python3 run.py test      run the tests
    python3 run.py lint      check formatting, lint and types
    python3 run.py wheel     install a wheel outside the checkout, and try the command and the plugin

Further arguments go to `blueproof check` or to pytest.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def run(*command, cwd=ROOT):
    if status := subprocess.run([str(word) for word in command], cwd=cwd, check=False).returncode:
        sys.exit(status)


def program(environment, name):
    return environment / ("Scripts" if os.name == "nt" else "bin") / name


def install(environment, *requirements):
    if not any(program(environment, name).exists() for name in ("pip", "pip.exe")):
        run(sys.executable, "-m", "venv", environment)
    pip = (program(environment, "python"), "-m", "pip", "--disable-pip-version-check")
    run(*pip, "install", "--quiet", *requirements)


def python_with(*extras):
    """The Python of .venv. It is installed into again only when the project's requirements change."""
    environment = ROOT / ".venv"
    stamp = environment / f"installed-{'-'.join(extras)}.txt"
    wanted = str(ROOT).encode() + (ROOT / "pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print("Installing into .venv ...", file=sys.stderr, flush=True)
        install(environment, "--editable", f".[{','.join(extras)}]" if extras else ".")
        # An editable install leaves this undone, and the first check would pay for it.
        run(program(environment, "python"), "-m", "compileall", "-q", "blueproof", "derivations", "numeric")
        stamp.write_bytes(wanted)
    return program(environment, "python")


def verify(*arguments):
    run(python_with(), "-m", "blueproof", "check", "--require-proof", *arguments, cwd=None)


def test(*arguments):
    run(python_with("test"), "-m", "pytest", *arguments)


def lint():
    python = python_with("test", "lint")
    for tool in (["ruff", "format", "--check"], ["ruff", "check"], ["mypy"]):
        run(python, "-m", *tool)


def wheel():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment, project = folder / "environment", folder / "project"
        run(python_with(), "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT)
        install(environment, *folder.glob("*.whl"), "pytest")
        project.mkdir()
        (project / "transpose.proof").write_text("let A, B : n x n\nclaim reverse: (AB)' = B'A'\n")
        run(program(environment, "blueproof"), "check", "--require-proof", "--only", "1.4.16", cwd=project)
        # The templates are data, which a wheel can leave out.
        run(program(environment, "blueproof"), "explain", "1.4.36", "--html", "page.html", cwd=project)
        run(
            program(environment, "blueproof"), "exercise", "1.4.16", "--kind=gap", "-o=gap.proof", cwd=project
        )
        grading = ("grade", "gap.proof", "gap.key.proof", "-j2", "--csv=marks.csv", "--html=feedback")
        run(program(environment, "blueproof"), *grading, cwd=project)
        # This fails unless the plugin is active, since pytest fails when it finds no test.
        run(program(environment, "pytest"), "--quiet", cwd=project)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (verify, test, lint, wheel)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 (this is how an older Python finds out)
        sys.exit("blueproof needs Python 3.11 or later")
    try:
        tasks[sys.argv[1]](*sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
