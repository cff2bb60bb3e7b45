"""The small convolutional network that says what one cell holds. weights.md credits its data."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[np.floating]

WEIGHTS = Path(__file__).with_name("weights.npz")
# Classes 0 to 9 are the digits. OTHER is anything struck out, overwritten or not a digit.
BLANK, OTHER, CLASSES = 10, 11, 12
SIDE = 28
PIXELS_PER_MM = 6
# The side of each convolution's window. Each steps by two pixels, and so halves the picture.
WINDOWS = {"first": 5, "second": 5}


def framed(ink: Array) -> Array:
    """The inside of a cell (0 is paper, 1 is black), with its writing centred and at one size."""
    ink = np.clip((ink - 0.06) / max(float(ink[2:-2, 2:-2].max()) - 0.06, 0.2), 0, 1)
    written = ink[2:-2, 2:-2] > 0.4  # The rim may hold a trace of the printed outline.
    rows, columns = np.flatnonzero(written.any(1)) + 2, np.flatnonzero(written.any(0)) + 2
    top, bottom = (rows[0], rows[-1] + 1) if rows.size else (0, ink.shape[0])
    left, right = (columns[0], columns[-1] + 1) if rows.size else (0, ink.shape[1])
    # A speck is not enlarged to the size of a digit.
    side = round(1.2 * max(bottom - top, right - left, 3 * PIXELS_PER_MM))
    x, y = int(left + right - side) // 2, int(top + bottom - side) // 2
    square = Image.fromarray(ink).crop((x, y, x + side, y + side))
    return np.asarray(square.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def chances(cells: Array) -> Array:
    """For each framed cell, the probability of each class."""
    return forward(_weights(), cells)[0]


def forward(weights: dict[str, Array], cells: Array) -> tuple[Array, dict[str, Array]]:
    """The probabilities, and what went into each layer, which training needs."""
    inputs = {}
    values = cells[..., None]
    for layer in (*WINDOWS, "hidden"):
        inputs[layer] = (
            _patches(values, WINDOWS[layer]) if layer in WINDOWS else values.reshape(len(cells), -1)
        )
        *shape, width = inputs[layer].shape
        sums = inputs[layer].reshape(-1, width) @ weights[layer] + weights[f"{layer}_bias"]
        values = inputs[f"after_{layer}"] = np.maximum(sums, 0).reshape(*shape, -1)
    inputs["last"] = values
    scores = values @ weights["last"] + weights["last_bias"]
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True), inputs


def _patches(values: Array, window: int) -> Array:
    padded = np.pad(values, ((0, 0), (1, 1), (1, 1), (0, 0)))
    views = sliding_window_view(padded, (window, window), (1, 2))[:, ::2, ::2]
    return views.transpose(0, 1, 2, 4, 5, 3).reshape(*views.shape[:3], -1)


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
