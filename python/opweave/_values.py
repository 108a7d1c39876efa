"""What the ops of one run have computed."""

from __future__ import annotations

from typing import Any

import numpy as np


class Values:
    def __init__(self) -> None:
        self.rows: dict[str, dict[str, float]] = {}
        """By node. An op that runs several times has the extremes and the sums."""
        self.nan_count = 0

    def note(self, name: str, result: Any) -> None:
        """`result` is an array of NumPy."""
        numbers = np.abs(result) if result.dtype.kind == "c" else result
        if numbers.dtype.kind not in "biuf":  # Such as bfloat16.
            numbers = numbers.astype(np.float32)
        is_finite = np.isfinite(numbers)
        finite = numbers if is_finite.all() else numbers[is_finite]
        nans = 0 if finite is numbers else int(np.isnan(numbers).sum())
        self.nan_count += nans
        row = self.rows.setdefault(name, {"nan_count": 0, "inf_count": 0})
        row["nan_count"] += nans
        row["inf_count"] += numbers.size - finite.size - nans
        if finite.size:
            row["value_min"] = min(row.get("value_min", np.inf), float(f"{float(finite.min()):.7g}"))
            row["value_max"] = max(row.get("value_max", -np.inf), float(f"{float(finite.max()):.7g}"))
