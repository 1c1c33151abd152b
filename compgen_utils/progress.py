"""How often a progress bar is drawn."""

import sys


def pace() -> float:
    """Seconds between updates: rarely, if they go to a log."""
    return 0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 30
