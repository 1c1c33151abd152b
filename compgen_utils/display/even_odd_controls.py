"""Controls that train the even/odd models again in a running notebook, and their figures."""

from collections.abc import Iterable, Mapping

import ipywidgets as widgets
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from compgen_utils.compute.machine import resolve
from compgen_utils.display import plots
from compgen_utils.display.chapter import show
from compgen_utils.display.style import colour_of
from compgen_utils.errors import InputError
from compgen_utils.even_odd import Model, Trained, train, withhold

FLOOR = 1e-8  # smaller errors are drawn here, or they would take up most of a log axis
_WIDEST = 8  # digits; beyond this, a matrix of numbers is too small to read


def plot_errors(
    runs: Mapping[str, Trained], published: Mapping[str, tuple[float, float]] | None = None
) -> Figure:
    """Each seed's training and test error in `runs`, beside any model's `published` pair."""
    panels = {
        "training error": {name: run.train.error.clip(FLOOR) for name, run in runs.items()},
        "test error": {name: run.test.error.clip(FLOOR) for name, run in runs.items()},
    }
    diamonds = {
        (title, name): error
        for name, pair in (published or {}).items()
        for title, error in zip(panels, pair, strict=True)
    }
    figure = plots.strips(
        panels,
        colours=[colour_of(name) for name in runs],
        bar="median",
        published=diamonds,
        percent=False,
        sharex=True,
        title_as="xlabel",
        xscale="log",
    )
    figure.axes[0].set_xticks([FLOOR, 1e-6, 1e-4, 1e-2, 1], ["≤ 1e-8", "1e-6", "1e-4", "0.01", "1"])
    figure.axes[0].minorticks_off()
    return figure


def _plot_weights(runs: Mapping[str, Trained], digits: int) -> Figure:
    """The first seed of each model as a matrix, from input units to output units."""
    tables = {}
    for name, run in runs.items():
        matrix = run.matrix()[0]
        place_values = 2 ** np.arange(digits)[::-1] if len(matrix) == digits else [""] * len(matrix)
        tables[name] = pd.DataFrame(matrix, place_values, place_values)
    width = 2 + 0.7 * digits
    return plots.heat_maps(
        tables, "weight", signed=True, columns=2, width=width, xlabel="output", ylabel="input"
    )


class Retrainer:
    """Choose a width and the digits that training fixes at 0, and train `models` again.

    Each trains its `seeds` for `epochs` on `device`. At first the digits at `places` are fixed,
    where 0 is the last. Displaying it trains once. That figure is an ordinary output, so it stays
    in a static page.
    """

    def __init__(
        self,
        models: Mapping[str, Model],
        seeds: Iterable[int],
        epochs: int,
        places: Iterable[int] = (0, 1),
        device: str = "cpu",
    ) -> None:
        self._models, self._seeds, self._epochs = dict(models), list(seeds), epochs
        self._device = resolve(device, small=True)
        self.width = widgets.IntSlider(5, min=2, max=_WIDEST, description="Width")
        chosen = set(places)
        self.fixed = [
            widgets.ToggleButton(
                place in chosen, description=str(2**place), layout={"width": "4em"}
            )
            for place in range(_WIDEST)
        ]
        self.button = widgets.Button(description="Retrain", button_style="primary")
        self._digit_buttons, self._output = widgets.HBox(), widgets.Output()
        self.width.observe(self._show_digit_buttons, "value")
        self.button.on_click(self._retrain)
        self._show_digit_buttons()

    def _show_digit_buttons(self, _: object = None) -> None:
        buttons = self.fixed[: self.width.value]
        self._digit_buttons.children = [widgets.Label("Always 0:"), *reversed(buttons)]

    def _retrain(self, _: object) -> None:
        self._output.clear_output(wait=True)
        self.button.disabled = True
        try:
            with self._output:
                self._train_and_show()
        finally:
            self.button.disabled = False

    def _train_and_show(self) -> None:
        width = self.width.value
        places = [place for place in range(width) if self.fixed[place].value]
        try:
            task = withhold(places, width)
            runs = {
                name: train(model, task, self._seeds, self._epochs, self._device)
                for name, model in self._models.items()
            }
        except InputError as error:
            print(f"Cannot train: {error}.")
            return
        fixed = " and ".join(f"{2**place}s" for place in places)
        show(
            plot_errors(runs),
            caption=f"Live, {len(self._seeds)} seeds on {self._device}: {width} digits, with the "
            f"{fixed} fixed at 0.",
            alt="Each seed's training and test error, in a row for each model.",
        )
        show(
            _plot_weights(runs, width),
            caption="The first seed's matrices. Look at the rows of the fixed digits. A model "
            "that works on a single number has a single weight.",
            alt="A heat map for each model, in which a clean diagonal is the identity.",
        )

    def _ipython_display_(self) -> None:
        self._train_and_show()
        display(widgets.VBox([self.width, self._digit_buttons, self.button, self._output]))
