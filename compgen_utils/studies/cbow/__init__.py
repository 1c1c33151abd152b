"""The studies of linear and broken-stick CBOW."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach(__name__, ["conditions", "results"])
