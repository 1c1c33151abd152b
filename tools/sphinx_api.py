"""A Sphinx extension that makes signatures short."""

import re
from typing import Any

from numpy.typing import ArrayLike
from sphinx.addnodes import desc_annotation
from sphinx.application import Sphinx
from sphinx.ext.autodoc.mock import mock
from sphinx.util.typing import stringify_annotation

import compgen_utils as cg

_SHORTER = {
    re.escape(stringify_annotation(ArrayLike, "smart")): "ArrayLike",
    r"~numpy\.ndarray\[[^\]]*\], ~numpy\.dtype\[[^\]]*\]\]": "ndarray",
    r"Task\(.*?factor=1\)": "withhold()",
    r"\w+Path\('[^']*'\)": "...",  # a default folder, which is one on the machine that renders
}


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", _load_lazy_names)
    app.connect("autodoc-process-signature", _shorten)
    app.connect("doctree-read", _shorten_properties)
    return {"parallel_read_safe": True}


def _load_lazy_names(app: Sphinx) -> None:
    """autodoc mocks torch only while it imports a module, and `cg` imports later than that."""
    with mock(app.config.autodoc_mock_imports):
        for room in (cg, cg.extrapolation, cg.nli, cg.seq2seq, cg.word2vec):
            for name in dir(room):
                getattr(room, name)


def _shorten(app: Sphinx, *event: Any) -> tuple[str | None, ...]:
    parts = event[-2:]  # the arguments and the result
    for long, short in _SHORTER.items():
        parts = tuple(part and re.sub(long, short, part) for part in parts)
    return parts


def _shorten_properties(app: Sphinx, tree: Any) -> None:
    """A property's type is in no signature, so it is shortened once the page is parsed."""
    for node in list(tree.findall(desc_annotation)):
        if node.astext().startswith(": ndarray["):
            node.replace_self(desc_annotation(text=": ndarray"))
