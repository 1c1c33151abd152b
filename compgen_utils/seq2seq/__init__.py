"""Models from commands to actions. `families.py` lists them.

A family is one file, or a folder whose `__init__.py` defines it. Its network is in another file,
so that listing the families loads no torch.
"""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
