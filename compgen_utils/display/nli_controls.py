"""Chapter 8's box for two sentences of the reader's own, which needs a kernel."""

import base64
import html
import io
from collections.abc import Mapping

import ipywidgets as widgets
import pandas as pd
from IPython.display import display
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from compgen_utils.display.figures import show, show_table
from compgen_utils.display.nli import plot_alignments
from compgen_utils.io.errors import InputError
from compgen_utils.nli.classifier import Classifier
from compgen_utils.nli.pairs import LABELS, Pair, tokenise

_ALT = "A heat map of how much each word of the hypothesis attends to each word of the premise."


class SentenceBox:
    """Type a premise and a hypothesis, and swap them. `about` says how `models` were trained.

    Displaying it also shows the first answer as an ordinary output, which a static page keeps.
    """

    def __init__(
        self, models: Mapping[str, Classifier], premise: str, hypothesis: str, about: str
    ) -> None:
        self._models, self._about, self._swapping = dict(models), about, False
        self._first_name, self._first = next(iter(models.items()))  # whose attention is drawn
        self.premise, self.hypothesis = (
            widgets.Text(text, description=name, continuous_update=False, layout={"width": "95%"})
            for name, text in (("Premise", premise), ("Hypothesis", hypothesis))
        )
        self.swap = widgets.Button(description="Swap", button_style="primary")
        self.answer = widgets.HTML("Edit a sentence and press Enter, or swap the two.")
        self.premise.observe(self._update, "value")
        self.hypothesis.observe(self._update, "value")
        self.swap.on_click(self._swap)

    def _swap(self, _: object) -> None:
        self._swapping = True  # half-way through, both boxes hold the same sentence
        self.premise.value, self.hypothesis.value = self.hypothesis.value, self.premise.value
        self._swapping = False
        self._update()

    def _table(self, pair: Pair) -> pd.DataFrame:
        rows = {
            (name, order): [f"{p:.3f}" for p in found]
            for name, model in self._models.items()
            for order, found in zip(
                ("as typed", "swapped"), model.predict([pair, pair.swapped()]), strict=True
            )
        }
        return pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(list(rows)), LABELS)

    def _plot(self, pair: Pair) -> Figure:
        return plot_alignments([self._first.align(pair.premise, pair.hypothesis)])

    def _caption(self, pair: Pair) -> str:
        words = dict.fromkeys(tokenise(pair.premise) + tokenise(pair.hypothesis))
        new = ", ".join(word for word in words if word not in self._first.vocabulary) or "none"
        return (
            f"Probabilities for “{pair.premise}” and “{pair.hypothesis}” "
            f"Unknown words: {new}. {self._about}"
        )

    def _update(self, _: object = None) -> None:
        if self._swapping:
            return
        pair = Pair(self.premise.value, self.hypothesis.value)
        try:
            table = self._table(pair)
        except InputError as error:
            self.answer.value = f'<p role="alert">No answer: {html.escape(str(error))}.</p>'
            return
        figure, png = self._plot(pair), io.BytesIO()
        figure.savefig(png, format="png", dpi=96, bbox_inches="tight")
        plt.close(figure)
        self.answer.value = (
            f'<div class="jp-RenderedHTMLCommon">{table.to_html(border=0)}</div>'
            f"<p>{html.escape(self._caption(pair))} "
            f"The map is {html.escape(self._first_name)}'s.</p>"
            f'<img alt="{_ALT}" src="data:image/png;base64,'
            f'{base64.b64encode(png.getvalue()).decode()}">'
        )

    def _ipython_display_(self) -> None:
        pair = Pair(self.premise.value, self.hypothesis.value)
        show_table(self._table(pair), self._caption(pair))
        show(self._plot(pair), f"{self._first_name}'s attention. {self._about}", _ALT)
        display(widgets.VBox([self.premise, self.hypothesis, self.swap, self.answer]))
