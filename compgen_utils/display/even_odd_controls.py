"""Chapter 6's controls that retrain, and so need a kernel."""

from collections.abc import Iterable, Mapping

import ipywidgets as widgets
from IPython.display import display

from compgen_utils.compute.machine import resolve
from compgen_utils.display.even_odd import errors, plot_errors, plot_weights
from compgen_utils.display.figures import show
from compgen_utils.errors import InputError
from compgen_utils.even_odd import Model, train, withhold

_WIDEST = 8  # beyond this, a matrix of numbers is too small to read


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
        self._offered, self._output = widgets.HBox(), widgets.Output()
        self.width.observe(self._offer, "value")
        self.button.on_click(self._retrain)
        self._offer()

    def _offer(self, _: object = None) -> None:
        self._offered.children = [widgets.Label("Always 0:"), *self.fixed[: self.width.value][::-1]]

    def _retrain(self, _: object) -> None:
        self._output.clear_output(wait=True)
        self.button.disabled = True
        try:
            with self._output:
                self._report()
        finally:
            self.button.disabled = False

    def _report(self) -> None:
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
        worths = " and ".join(f"{2**place}s" for place in places)
        show(
            plot_errors(errors(runs)),
            caption=f"Live, {len(self._seeds)} seeds on {self._device}: {width} digits, with the "
            f"{worths} fixed at 0.",
            alt="Each seed's training and test error, in a row for each model.",
        )
        show(
            plot_weights(runs),
            caption="The first seed's matrices. Look at the rows of the fixed digits. A model "
            "that works on a single number has a single weight.",
            alt="A heat map for each model, in which a clean diagonal is the identity.",
        )

    def _ipython_display_(self) -> None:
        self._report()
        display(widgets.VBox([self.width, self._offered, self.button, self._output]))
