"""Simulated insides of cells to learn from: digits, blanks, strikes and overwritten digits."""

from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from grader.scanning.network import BLANK, OTHER, PIXELS_PER_MM, SIDE, Array, framed
from grader.scanning.training.handwriting import Bytes, penned, posed

# Cells are drawn finer than they are read, so that a thin line is grey, as in a scan.
FINE = 1.5
MM = PIXELS_PER_MM * FINE


def examples(samples: Bytes, digits: Bytes, count: int) -> tuple[Bytes, Bytes]:
    """Framed cells, scaled to bytes, and the class of each."""
    random = Random(0)
    noise = np.random.default_rng(0).standard_normal((300, 300), np.float32)
    cells, classes = np.empty((count, SIDE, SIDE), np.uint8), np.empty(count, np.uint8)

    def written(index: int, size: tuple[int, int]) -> Image.Image:
        digit = penned(samples[index], digits[index], random, brazilian=random.random() < 0.5)
        return posed(digit, size, random.uniform(3.8, 7.8) * MM, 1.3 * MM, random)

    for number in range(count):
        size = (round(random.uniform(5.3, 6.2) * MM), round(random.uniform(7, 8.2) * MM))
        index, luck = number % len(samples), random.random()
        cell = Image.new("L", size) if luck < 0.05 else written(index, size)
        classes[number] = BLANK if luck < 0.03 else OTHER if luck < 0.2 else digits[index]
        if 0.03 <= luck < 0.18:
            _strike(cell, random)
        elif 0.18 <= luck < 0.2:
            others = np.flatnonzero(digits[:5000] != digits[index])
            cell = ImageChops.lighter(cell, written(others[random.randrange(len(others))], size))
        cells[number] = 255 * framed(_scanned(cell, noise, random))
    return cells, classes


def _strike(cell: Image.Image, random: Random) -> None:
    """Lines along the row, a slash, a cross or a scribble."""
    draw, (wide, high), pen = ImageDraw.Draw(cell), cell.size, random.randint(3, 5)

    def level(spread: float) -> float:
        return high * (0.5 + random.uniform(-spread, spread))

    luck = random.random()
    if luck < 0.7:
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            y, rise = level(0.36), random.gauss(0, 0.07) * high
            draw.line([(0, y - rise), (wide, y + rise)], 255, pen)
    elif luck < 0.85:
        for side in random.choice(((1,), (-1,), (1, -1), (1, -1))):
            rise = side * random.uniform(0.25, 0.5) * high
            draw.line([(0, level(0.1) - rise), (wide, level(0.1) + rise)], 255, pen)
    else:
        turns, reach = random.randint(3, 9), random.uniform(0.15, 0.4) * high
        points = [(wide * n / turns, level(0.1) + reach * (-1) ** n) for n in range(turns + 1)]
        draw.line(points, 255, pen)


def _scanned(cell: Image.Image, noise: Array, random: Random) -> Array:
    """With dust, a trace of the outline, blur, faint ink and grain."""
    draw, (wide, high) = ImageDraw.Draw(cell), cell.size
    if random.random() < 0.12:
        draw.circle((random.uniform(0, wide), random.uniform(0, high)), random.uniform(0.5, 2), 200)
    for x, y in ((0, 0), (wide - 1, high - 1)):
        for line in ((x, 0, x, high), (0, y, wide, y)):
            if random.random() < 0.08:
                draw.line(line, random.randint(60, 255), random.randint(1, 3))
    small = cell.resize((round(wide / FINE), round(high / FINE)), Image.Resampling.BILINEAR)
    ink = np.asarray(small.filter(ImageFilter.BoxBlur(random.uniform(0, 1))), np.float32) / 255
    x, y = random.randrange(240), random.randrange(240)
    grain = noise[y : y + small.height, x : x + small.width] * random.uniform(0, 0.025)
    return ink * random.uniform(0.3, 0.95) + grain + random.uniform(0, 0.05)
