"""A Beta prior, its likelihood and its posterior, sampled for drawing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import mpmath
import sympy

from symprob.algebra.calculus.beta import Beta
from symprob.terms.expressions import Call, Expr
from symprob.terms.pictures import Curve
from symprob.terms.writing import written

_STEPS = 120
_REACH = 5


def densities(
    prior: Beta, posterior: Beta, evidence: Expr | None, marks: Sequence[Expr]
) -> tuple[tuple[Curve, ...], tuple[float, ...]]:
    """The curves, and the points at which they are sampled. Without `evidence` there is only the prior."""
    data = Beta(posterior.a - prior.a + 1, posterior.b - prior.b + 1)
    with mpmath.workdps(40):
        before, during, after = shapes = [_Shape(beta) for beta in (prior, data, posterior)]
        even = (i / _STEPS for i in range(_STEPS + 1))
        points = sorted({*even, *map(float, marks), *(point for shape in shapes for point in shape.close_up())})
        curves = [before.curve("prior", points, -before.log_area, prior)]
        if evidence is not None:  # By Bayes' rule, the likelihood is the evidence times posterior over prior.
            log_scale = mpmath.log(_real(evidence)) + before.log_area - after.log_area
            curves += [
                during.curve("likelihood", points, log_scale),
                after.curve("posterior", points, -after.log_area, posterior),
            ]
    return tuple(curves), tuple(points)


def _real(value: Expr) -> Any:
    return mpmath.mpf(value.evalf(40))


class _Shape:
    """θ^(a − 1) (1 − θ)^(b − 1), by its logarithm."""

    def __init__(self, beta: Beta) -> None:
        self.a, self.b = a, b = _real(beta.a), _real(beta.b)
        self.log_area = mpmath.loggamma(a) + mpmath.loggamma(b) - mpmath.loggamma(a + b)
        self.mean = a / (a + b)
        self.spread = mpmath.sqrt(self.mean * (1 - self.mean) / (a + b + 1))

    def _summits(self) -> list[Any]:
        """Where it is highest. One that grows without bound is cut off near that end."""
        a, b = self.a, self.b
        ends = [self.mean / 25 if a < 1 else 0, 1 - (1 - self.mean) / 25 if b < 1 else 1]
        return [(a - 1) / (a + b - 2)] if a > 1 and b > 1 else ends

    def close_up(self) -> Iterator[float]:
        """Further points, so that a narrow peak is smooth."""
        yield from map(float, self._summits())
        for i in range(-20, 21) if self.spread < 0.05 else ():
            if 0 < (point := float(self.mean + self.spread * _REACH * i / 20)) < 1:
                yield point

    def _log(self, point: Any) -> Any:
        pairs = ((self.a - 1, mpmath.mpf(point)), (self.b - 1, 1 - mpmath.mpf(point)))
        return mpmath.fsum(power * mpmath.log(base) for power, base in pairs if power)

    def curve(self, name: str, points: Sequence[float], log_scale: Any, beta: Beta | None = None) -> Curve:
        top = max(map(self._log, self._summits()))
        heights = (round(float(mpmath.exp(min(max(self._log(point) - top, -50), 0))), 6) for point in points)
        formula = (Call.of("Beta", *map(written, beta)),) if beta else ()
        return Curve(name, tuple(heights), sympy.Rational(mpmath.nstr(mpmath.exp(top + log_scale), 12)), formula)
