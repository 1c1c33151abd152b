"""One ES module over embedded data, shown as HTML in a notebook and in the book."""

import hashlib
import html
from collections.abc import Mapping
from typing import Any

import anywidget

from compgen_utils.display.explorers.packing import bundle, pack

_HOW_TO_START = "To use this figure, open the book, trust this notebook, or run the cell."


class Explorer:
    """An interactive figure that needs no kernel and no network once it is displayed.

    `script` names a file in `js/` that exports `render(root, data)`. `data` is JSON, in which
    numpy arrays may stand (see `pack`). `title` heads the figure and `label` says where its
    numbers come from. Both are shown with `summary` wherever scripts do not run: on GitHub,
    and in a notebook that is not yet trusted.
    """

    def __init__(
        self, script: str, data: Mapping[str, object], *, title: str, label: str, summary: str
    ) -> None:
        self._name = script.removesuffix(".js")
        self._text = [line for line in (title, label, summary) if line]
        # The texts are packed too, so that a "</script>" in one cannot end the script.
        packed = pack({"title": title, "label": label, "data": data})
        self._module = f'{bundle(script)}\nconst show = (host) => start(host, "{packed}");\n'

    def html(self) -> str:
        """The figure as a self-contained fragment of HTML."""
        key = hashlib.sha256(self._module.encode()).hexdigest()[:16]
        title, *rest = (html.escape(line) for line in (*self._text, _HOW_TO_START))
        return (
            f'<div class="compgen-explorer" data-explorer="{self._name}" data-key="{key}">'
            f"<p><strong>{title}</strong></p>{''.join(f'<p>{line}</p>' for line in rest)}</div>\n"
            f'<script type="module">\n{self._module}'
            f"document.querySelectorAll('[data-key=\"{key}\"]').forEach(show);\n</script>"
        )

    def widget(self) -> anywidget.AnyWidget:
        """The figure as an ipywidgets widget, which can sit in a layout with others."""
        return _Widget(
            f"{self._module}export default {{ render({{ el }}) {{\n"
            '  const host = el.appendChild(document.createElement("div"));\n'
            '  host.className = "compgen-explorer";\n'
            f'  host.dataset.explorer = "{self._name}";\n'
            "  show(host);\n} };\n"
        )

    def __repr__(self) -> str:
        return "\n".join(self._text)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        # Never the widget, which dies with its kernel and leaves an error in the saved notebook.
        return {"text/html": self.html(), "text/plain": repr(self)}, {}


class _Widget(anywidget.AnyWidget):
    def __init__(self, module: str) -> None:
        self._esm = module
        super().__init__()
