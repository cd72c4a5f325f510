"""What several exercises of lab 4 share."""

import numpy as np

from unmix_lab.data import Array

FLAT = (
    "You have one number for each row, but as a flat array, which NumPy lines up with the columns. "
    "Keep those numbers as a column."
)


def largest_change(W_new: Array, W_old: Array) -> float:
    return float(np.abs(W_new - W_old).max())
