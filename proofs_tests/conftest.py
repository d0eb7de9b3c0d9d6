"""Runs the built-in library through the pytest plugin, beside the tests in `test_library.py`."""

from dataclasses import replace

import pytest

pytest_plugins = ["pytester"]


class Library(pytest.File):
    def collect(self):
        from blueproof.pytest_items import ProofFile
        from derivations import library

        class Topic(ProofFile):
            """Each claim must be proved, and its saved proof must replay."""

            def options(self):
                return replace(super().options(), require_proof=True, certificates=True)

        return [Topic.from_parent(self, path=path) for path in library.files()]


def pytest_collect_file(file_path, parent):
    return Library.from_parent(parent, path=file_path) if file_path.name == "test_library.py" else None
