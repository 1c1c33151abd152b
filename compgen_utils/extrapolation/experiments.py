"""Chapter 7's three experiments over many seeds, and the arc that the first one trains on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from compgen_utils.errors import InputError
from compgen_utils.extrapolation import fits, orbits
from compgen_utils.extrapolation.fits import MAX_POINTS, Curve, Floats, forest_and_network

BANDWIDTHS = np.geomspace(0.01, 3, 16)
_QUERIES = np.r_[np.linspace(0, 1, 21), 1.5]  # inside the data, and then one beyond


def slope(points: Floats) -> Floats:
    """One linear rule for the whole plane."""
    return points[:, 0] + points[:, 1]


def bearing(points: Floats) -> Floats:
    """Equal to `slope` on the unit circle, but constant along each ray from the centre."""
    return np.asarray(slope(points) / np.linalg.norm(points, axis=1))


@dataclass(frozen=True)
class Arc:
    """Training `points` on `degrees` of the unit circle, and test points `distance` off it.

    This is Figure 1 of Mitchell et al. as an experiment. `noise` is the SD of the training noise.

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


def configuration() -> dict[str, object]:
    return {
        "arc": asdict(Arc()),
        "bandwidths": BANDWIDTHS.round(4).tolist(),
        "queries": _QUERIES.round(4).tolist(),
        "forest": {"trees": fits.TREES},
        "network": {"hidden": fits.HIDDEN, "decay": fits.DECAY},
        "spline": {"smoothing": fits.SMOOTHING},
        "polynomial": {"degree": fits.DEGREE},
        "smoother": {"bandwidth": fits.BANDWIDTH},
    }


def measure(seeds: Sequence[int]) -> Iterator[tuple[str, Floats]]:
    """Rows named experiment/model/quantity, each with a value for every seed."""
    for experiment in (_manifold, _kernels, _comet):
        found = [dict(experiment(seed)) for seed in seeds]
        for name in found[0]:
            yield name, np.array([each[name] for each in found])


def _manifold(seed: int) -> Iterator[tuple[str, float]]:
    arc = Arc()
    x, y = arc.sample(seed)
    models = {"smoother": fits.smoother, **forest_and_network(x, y, seed), "plane": fits.plane}
    for name, fit in models.items():
        curve = fit(x, y)
        yield from ((f"manifold/{name}/{way}", error) for way, error in arc.errors(curve).items())
        yield f"manifold/{name}/across_bearing", arc.errors(curve, bearing)["across"]
    # Chosen on the test points, which can only flatter the smoother.
    best = min(arc.errors(fits.smoother(x, y, width))["across"] for width in BANDWIDTHS)
    yield "manifold/smoother/across_at_best", best


def _kernels(seed: int) -> Iterator[tuple[str, float]]:
    x, y = fits.noisy_wave(seed)
    models = {
        "spline": fits.spline,
        **forest_and_network(x, y, seed),
        "polynomial": fits.polynomial,
    }
    for name, fit in models.items():
        weights = fits.equivalent_kernel(fit, x, y, _QUERIES).weights
        shares = fits.far_share(weights, x, _QUERIES)
        yield f"kernel/{name}/far_share_inside", shares[:-1].mean()
        yield f"kernel/{name}/far_share_beyond", shares[-1]
        yield f"kernel/{name}/total_beyond", np.abs(weights[-1]).sum()


def _comet(seed: int) -> Iterator[tuple[str, float]]:
    x, y = orbits.planets()
    for name, fit in (orbits.LAWS | forest_and_network(x, y, seed)).items():
        yield f"comet/{name}/years", fit(x, y)(np.array([orbits.HALLEY.size]))[0]
