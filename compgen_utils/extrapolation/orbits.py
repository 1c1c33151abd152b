"""Orbits round the Sun, and laws that might relate an orbit's size to its period.

The planets are from the Royal Museums Greenwich's table,
http://www.rmg.co.uk/discover/explore/solar-system-data. The comet's distances and its mean
interval between returns are from http://sciref.net/o29362.html.
"""

from typing import NamedTuple

import numpy as np

from compgen_utils.errors import InputError
from compgen_utils.extrapolation.fits import Curve, Fit, Floats, plane, polynomial, spline

_DAY = 1 / 365.25


class Orbit(NamedTuple):
    nearest: float  # to the Sun, in astronomical units
    furthest: float
    period: float  # in years

    @property
    def size(self) -> float:
        """The semi-major axis."""
        return (self.nearest + self.furthest) / 2


KNOWN = {  # to Newton and Halley
    "Mercury": Orbit(0.31, 0.47, 87.97 * _DAY),
    "Venus": Orbit(0.72, 0.73, 224.70 * _DAY),
    "Earth": Orbit(0.98, 1.02, 365.26 * _DAY),
    "Mars": Orbit(1.38, 1.67, 686.98 * _DAY),
    "Jupiter": Orbit(4.95, 5.45, 11.86),
    "Saturn": Orbit(9.01, 10.07, 29.46),
}
HALLEY = Orbit(0.586, 35.1, 76.0)
BEYOND = {
    "Halley's comet": HALLEY,
    "Uranus": Orbit(18.28, 20.09, 84.01),
    "Neptune": Orbit(29.80, 30.32, 164.79),
}


def planets() -> tuple[Floats, Floats]:
    """The sizes and periods of the orbits out to Saturn's.

    >>> sizes, periods = cg.extrapolation.planets()
    """
    sizes, periods = np.array([(orbit.size, orbit.period) for orbit in KNOWN.values()]).T
    return sizes, periods


def _log(values: Floats) -> Floats:
    if np.any(np.less_equal(values, 0)):
        raise InputError("this law takes logarithms, so it needs positive values")
    return np.log(values)


def power_law(x: Floats, y: Floats) -> Curve:
    """y = c x^k, fitted as a line through the logarithms of both."""
    line = plane(_log(x), _log(y))
    return lambda queries: np.exp(line(_log(queries)))


def exponential(x: Floats, y: Floats) -> Curve:
    """y = c exp(k x), fitted as a line through `x` and the logarithm of `y`.

    >>> fit = cg.extrapolation.exponential(*cg.extrapolation.planets())
    """
    line = plane(x, _log(y))
    return lambda queries: np.exp(line(queries))


LAWS: dict[str, Fit] = {
    "power law": power_law,
    "spline": spline,
    "polynomial": polynomial,
    "exponential": exponential,
}
