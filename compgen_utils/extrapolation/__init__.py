"""Local and global models of a curve, and how each behaves away from its training data."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
