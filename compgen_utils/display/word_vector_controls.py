"""Controls that look up words and train on a reader's text in a running notebook."""

import html
from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets
import pandas as pd
from IPython.display import display

from compgen_utils.display.chapter import show_table
from compgen_utils.display.style import NAMES
from compgen_utils.errors import InputError
from compgen_utils.word2vec.cbow import suited_to, train
from compgen_utils.word2vec.config import MODELS
from compgen_utils.word2vec.corpus import Corpus, read_corpus
from compgen_utils.word2vec.vectors import Vectors


class WordBox:
    """One word gives its neighbours, and three an analogy. `about` says where `models` are from.

    Displaying it also shows the answer for `words` as an ordinary output, for a static page.
    """

    def __init__(self, models: Mapping[str, Vectors], words: str, about: str) -> None:
        self.models, self._about = dict(models), about
        wide = {"continuous_update": False, "layout": {"width": "95%"}}
        self.words = widgets.Text(words, description="Words", **wide)
        self.file = widgets.Text(description="Your text", placeholder="a file's path", **wide)
        self.train = widgets.Button(description="Train on it", button_style="primary")
        self.answer = widgets.HTML("Type one word, or three, and press Enter.")
        self.words.observe(self._update, "value")
        self.train.on_click(self._train)

    def _typed(self) -> list[str]:
        words: list[str] = self.words.value.replace(",", " ").split()
        if len(words) not in (1, 3):
            raise InputError("type one word for its neighbours, or three for an analogy")
        return words

    def _table(self) -> pd.DataFrame:
        a, *rest = self._typed()
        found = {
            name: vectors.analogy(a, rest[0], rest[1]) if rest else vectors.neighbours(a)
            for name, vectors in self.models.items()
        }
        cells = {name: [f"{w} ({c:.2f})" for w, c in best] for name, best in found.items()}
        return pd.DataFrame(cells).rename(index=lambda row: row + 1)

    def _caption(self) -> str:
        words = self._typed()
        asked = "answers to “{} is to {} as {} is to what?”" if words[1:] else "neighbours of “{}”"
        return f"The nearest {asked.format(*words)}, with their cosines. {self._about}"

    def _refuse(self, what: str, error: InputError) -> None:
        self.answer.value = f'<p role="alert">{what}: {html.escape(str(error))}.</p>'

    def _update(self, _: object = None) -> None:
        try:
            self.answer.value = (
                f'<div class="jp-RenderedHTMLCommon">{self._table().to_html(border=0)}</div>'
                f"<p>{html.escape(self._caption())}</p>"
            )
        except InputError as error:
            self._refuse("No answer", error)

    def _fit(self, corpus: Corpus, model: str, settings: Mapping[str, Any]) -> Vectors:
        self.answer.value = f"Training the {model} model on {corpus.length:,} words…"
        # A bar drawn from a button's handler would go to JupyterLab's log, out of sight.
        return train(corpus, model, progress=False, **settings).vectors

    def _train(self, _: object) -> None:
        self.train.disabled, self.answer.value = True, "Reading the text…"
        try:
            if not (path := self.file.value.strip().strip("'\"")):
                raise InputError("type the path of a text file")
            corpus = read_corpus(path)
            settings = suited_to(corpus)
            self.models = {NAMES[m]: self._fit(corpus, m, settings) for m in MODELS}
        except InputError as error:
            self._refuse("Not trained", error)
            return
        finally:
            self.train.disabled = False
        self._about = f"Live: {corpus.name}, {corpus.length:,} words, {settings['passes']} passes."
        try:
            self._table()
        except InputError:  # the new text lacks those words, so show one that it has
            self.words.value = corpus.words[len(corpus.words) // 10]
        self._update()

    def _ipython_display_(self) -> None:
        show_table(self._table(), self._caption())
        display(widgets.VBox([self.words, self.file, self.train, self.answer]))
