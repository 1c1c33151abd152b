"""The book's recorded studies. `runner.py` lists and makes them, and `ledger.py` judges them."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach(
    __name__, ["cbow", "even_odd", "nli", "notebooks", "scan"]
)
