"""Word vectors from CBOW, with a linear score and with a broken stick."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
