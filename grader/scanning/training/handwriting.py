"""MNIST's digits, redrawn as a pen leaves them, and as Brazilians write a 1 and a 7."""

import gzip
import math
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Bytes = NDArray[np.uint8]

# A digit is drawn on a square of this side, and is about this tall on it.
SQUARE, TALL = 84, 60


def read_mnist(folder: Path, part: str) -> tuple[Bytes, Bytes]:
    """The pictures and labels of the part `train` or `t10k`, from IDX files, gzipped or not."""

    def read(name: str, header: int) -> Bytes:
        packed = folder / f"{name}.gz"
        data = gzip.decompress(packed.read_bytes()) if packed.exists() else None
        return np.frombuffer(data or (folder / name).read_bytes(), np.uint8, offset=header)

    pictures = read(f"{part}-images-idx3-ubyte", 16).reshape(-1, 28, 28)
    return pictures, read(f"{part}-labels-idx1-ubyte", 8)


def penned(sample: Bytes, digit: int, random: Random, *, brazilian: bool) -> Image.Image:
    """The sample, white on black, in a pen of some width. MNIST's own strokes are a marker's."""
    large = Image.fromarray(sample).resize((SQUARE, SQUARE), Image.Resampling.BILINEAR)
    edge = random.uniform(50, 175)
    ink = np.clip((np.asarray(large, np.float32) - edge) * 4, 0, 255).astype(np.uint8)
    picture = Image.fromarray(ink).copy()
    if not brazilian or digit not in (1, 7):
        return picture
    rows, columns = np.nonzero(np.asarray(large) > 100)
    top, bottom = int(rows.min()), int(rows.max())

    def stem(share: float) -> tuple[float, float]:
        distance = np.abs(rows - (top + share * (bottom - top)))
        near = distance <= distance.min() + 1
        return float(columns[near].mean()), float(rows[near].mean())

    draw, width = ImageDraw.Draw(picture), random.randint(4, 6)
    if digit == 7:
        (x, y), reach, rise = (
            stem(random.uniform(0.5, 0.65)),
            random.uniform(9, 19),
            random.random(),
        )
        draw.line([(x - reach, y + 4 * rise), (x + reach, y - 4 * rise)], 255, width)
        return picture
    (x, y), (foot, floor) = stem(0.04), stem(0.97)
    angle = math.atan2(x - foot, floor - y) + random.uniform(0.4, 0.85)
    angle, length = min(angle, 1.05), random.uniform(16, 42)
    draw.line([(x, y), (x - length * math.sin(angle), y + length * math.cos(angle))], 255, width)
    if random.random() < 0.2:
        reach = random.uniform(9, 16)
        draw.line([(foot - reach, floor), (foot + reach, floor)], 255, width)
    return picture


def posed(
    digit: Image.Image, size: tuple[int, int], tall: float, shift: float, random: Random
) -> Image.Image:
    """The digit `tall` pixels high, leaning a little, within `shift` of the middle of `size`."""
    down = TALL / tall
    across = down * random.uniform(0.95, 1.45)
    lean, turn = random.gauss(0, 0.1) * down, random.gauss(0, 0.07) * down
    x, y = (side / 2 + random.triangular(-shift, shift) for side in size)
    middle = SQUARE / 2
    matrix = (across, lean, middle - across * x - lean * y)
    matrix2 = (turn, down, middle - turn * x - down * y)
    return digit.transform(
        size, Image.Transform.AFFINE, (*matrix, *matrix2), Image.Resampling.BILINEAR
    )
