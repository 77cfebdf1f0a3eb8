"""Platt scaling: a linear map of the log odds turns a score into a probability of being correct."""

from collections.abc import Sequence

import numpy as np
from numba.extending import register_jitable

from nerlib.models.config import UNCALIBRATED
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_DECIMALS = 4
_EPSILON = 10.0**-_DECIMALS
_NEWTON_ITERATIONS = 50


def calibrate_scores(probabilities: Array, coefficients: Sequence[float]) -> Array:
    """Return `probabilities` scaled by `coefficients` (slope, intercept), to four decimals."""
    slope, intercept = coefficients
    return _scale_log_odds(
        np.ascontiguousarray(probabilities, float), float(slope), float(intercept)
    )


def fit_calibration(probabilities: Array, is_correct: Array) -> tuple[float, float]:
    """Return the slope and intercept that best predict `is_correct` from `probabilities`.

    An L2 penalty toward the identity map keeps a small sample from changing the scores much.
    """
    features = np.column_stack([_compute_log_odds(probabilities), np.ones(len(probabilities))])
    coefficients = np.array(UNCALIBRATED)
    for _ in range(_NEWTON_ITERATIONS):
        scores = _sigmoid(features @ coefficients)
        gradient = features.T @ (scores - is_correct) + coefficients - UNCALIBRATED
        hessian = features.T * (scores * (1 - scores)) @ features + np.eye(2)
        step = np.linalg.solve(hessian, gradient)
        coefficients -= step / max(1, 5 * np.abs(step).max())  # undamped steps can diverge
    slope, intercept = coefficients.tolist()
    return round(slope, _DECIMALS), round(intercept, _DECIMALS)


@compile_kernel()
def _scale_log_odds(probabilities: Array, slope: float, intercept: float) -> Array:
    scores = np.empty(len(probabilities))
    for index in range(len(scores)):
        score = _sigmoid(slope * _compute_log_odds(probabilities[index]) + intercept)
        scores[index] = np.rint(score * 10**_DECIMALS) / 10**_DECIMALS
    return scores


@register_jitable
def _compute_log_odds(probabilities: Array) -> Array:
    clipped = np.minimum(np.maximum(probabilities, _EPSILON), 1 - _EPSILON)
    return np.log(clipped / (1 - clipped))


@register_jitable
def _sigmoid(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
