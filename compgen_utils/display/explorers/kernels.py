"""Chapter 7's explorer: drag a query, and see which training points each model listens to."""

from collections.abc import Mapping

from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.style import colour_of
from compgen_utils.errors import InputError
from compgen_utils.extrapolation.fits import Floats
from compgen_utils.extrapolation.kernels import QUERIES, Kernel, far_share

_MOST_POINTS = 200


def explore_kernels(kernels: Mapping[str, Kernel], x: Floats, y: Floats, label: str) -> Explorer:
    """`kernels` were taken at `QUERIES`, on the at most 200 training points `x` and `y`.

    `label` says where they are from.
    """
    shape = (len(QUERIES), len(x))
    if not kernels or any(kernel.weights.shape != shape for kernel in kernels.values()):
        raise InputError(f"give one or more kernels with weights of shape {shape}")
    if len(x) > _MOST_POINTS:
        raise InputError(f"the explorer takes at most {_MOST_POINTS} points, not {len(x):,}")
    shares = {name: far_share(kernel.weights, x) for name, kernel in kernels.items()}
    models = [
        {
            "name": name,
            "colour": colour_of(name),
            "prediction": kernel.prediction.round(4),
            "weights": kernel.weights.round(4),
            "far": shares[name].round(5),
        }
        for name, kernel in kernels.items()
    ]
    last = ", ".join(f"{name} {share[-1]:.0%}" for name, share in shares.items())
    return Explorer(
        "kernels.js",
        {"x": x.round(4), "y": y.round(4), "queries": QUERIES.round(4), "models": models},
        title="Which training points does a prediction listen to?",
        label=label,
        summary=f"At x = {QUERIES[-1]}, the weight on the far half of the points is: {last}.",
    )
