"""Figure 1 of Mitchell et al. as an experiment: train on a curve, test along it and across it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from compgen_utils.errors import InputError
from compgen_utils.extrapolation.fits import MAX_POINTS, Curve, Floats

BANDWIDTHS = np.geomspace(0.01, 3, 16)


def slope(points: Floats) -> Floats:
    """One linear rule for the whole plane."""
    return points[:, 0] + points[:, 1]


def bearing(points: Floats) -> Floats:
    """Equal to `slope` on the unit circle, but constant along each ray from the centre."""
    return np.asarray(slope(points) / np.linalg.norm(points, axis=1))


@dataclass(frozen=True)
class Arc:
    """Training `points` on `degrees` of the unit circle, and test points `distance` off it.

    `noise` is the SD of what is added in training.

    >>> half = cg.extrapolation.Arc(degrees=180)
    """

    degrees: float = 270
    distance: float = 0.5
    points: int = 60
    noise: float = 0.05

    def __post_init__(self) -> None:
        limits = {"degrees": (1, 360), "distance": (0, 0.99), "noise": (0, 10)}
        for name, (low, high) in (limits | {"points": (5, MAX_POINTS)}).items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"{name} must be from {low} to {high:,}, not {value}")

    def at(self, shares: Floats) -> Floats:
        """(points, 2): the places that lie these shares of the way along the arc."""
        angles = np.radians(90 + self.degrees * (shares - 0.5))
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def sample(self, seed: int = 0) -> tuple[Floats, Floats]:
        """Training inputs and their noisy targets, on which `slope` and `bearing` agree."""
        rng = np.random.default_rng(seed)
        x = self.at(rng.random(self.points))
        return x, slope(x) + rng.normal(0, self.noise, self.points)

    def errors(self, curve: Curve, truth: Callable[[Floats], Floats] = slope) -> dict[str, float]:
        """Root mean squared error at new points `along` the arc, and `across` it on both sides."""
        along = self.at(np.linspace(0.05, 0.95, 100))
        across = np.vstack([along * (1 - self.distance), along * (1 + self.distance)])
        return {
            name: float(np.sqrt(np.mean((curve(points) - truth(points)) ** 2)))
            for name, points in (("along", along), ("across", across))
        }
