"""The chores behind the compgen book. `import compgen_utils as cg` gives a chapter all of them.

`__init__.pyi` lists the names, for editors and for this file. Each is imported on first use.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
