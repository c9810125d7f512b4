"""How strongly counts say that two samples differ, in nats: half the G statistic.

    evidence = Σ observed · ln(observed / expected)

It is the log of how much likelier the counts are under two distributions than under one.
"""

import numpy as np


def surprise(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """observed · ln(observed / expected), where 0 · ln 0 is 0."""
    return observed * np.log((observed + 1e-9) / (np.abs(expected) + 1e-9))


def evidence(
    a: np.ndarray, m: np.ndarray, b: np.ndarray, n: np.ndarray, expected: np.ndarray | None = None
) -> np.ndarray:
    """For one answer, given a times out of m here and b times out of n there."""
    ea = (a + b) * m / np.maximum(m + n, 1) if expected is None else expected
    eb = a + b - ea
    return surprise(a, ea) + surprise(b, eb) + surprise(m - a, m - ea) + surprise(n - b, n - eb)
