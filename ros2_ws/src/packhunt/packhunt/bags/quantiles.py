"""Quantiles. numpy's own import its masked arrays, which takes longer than a short bag does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def quantile(values: NDArray[Any], share: float) -> float:
    place = share * (len(values) - 1)
    rows = [int(place), min(int(place) + 1, len(values) - 1)]
    low, high = np.partition(values, rows)[rows].tolist()
    return float(low + (high - low) * (place % 1))


def median(values: NDArray[Any]) -> float:
    return quantile(values, 0.5)
