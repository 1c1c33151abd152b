"""Natural language inference: sentence pairs, the decomposable attention model and its heads."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
