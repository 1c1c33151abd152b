import subprocess
import sys

import pytest


@pytest.fixture
def compgen(tmp_path, no_data, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")  # Windows pipes default to a code page

    def run(arguments):
        command = [sys.executable, "-m", "compgen_utils", *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run
