"""The studies of Kliegl and Xu's models on SCAN, and of chapter 11's."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach(__name__, ["conditions", "paper", "tasks", "votes"])
