"""Finding a Chromium for the tests, the README's picture and the explorers' benchmark."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Playwright

_NAMES = (
    "chromium-headless-shell",  # which opens a page in half the time, since it draws no window
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)


def find_chromium(playwright: Playwright) -> str | Path | None:
    """The one that COMPGEN_CHROMIUM names, else the system's, else one that Playwright fetches."""
    if chosen := os.environ.get("COMPGEN_CHROMIUM"):
        return shutil.which(chosen)
    if installed := next(filter(None, map(shutil.which, _NAMES)), None):
        return installed
    own = Path(playwright.chromium.executable_path)
    if not own.exists():
        with contextlib.suppress(subprocess.TimeoutExpired):
            install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
            subprocess.run(install, timeout=300, check=False)
    return own if own.exists() else None
