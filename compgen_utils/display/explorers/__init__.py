"""Interactive figures that work alike in the static book, JupyterLab and Colab."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
