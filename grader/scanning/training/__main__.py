"""Train the digit reader: `python -m grader.scanning.training FOLDER`.

FOLDER holds MNIST's train-images-idx3-ubyte and train-labels-idx1-ubyte. The test digits, which
other people wrote, are never opened: they are kept for benchmarks/scanning.py.
"""

import math
import time
from pathlib import Path

import click
import numpy as np

from grader.scanning.network import CLASSES, WEIGHTS, WINDOWS, Array, forward
from grader.scanning.training.cells import examples
from grader.scanning.training.handwriting import Bytes, read_mnist

SHAPES = {"first": (25, 24), "second": (600, 48), "hidden": (1728, 256), "last": (256, CLASSES)}
BATCH, RATE, DECAY = 128, 0.003, 0.05


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cells", type=click.IntRange(BATCH), default=130_000)
@click.option("--epochs", type=click.IntRange(1), default=5)
@click.option("--out", type=click.Path(path_type=Path), default=WEIGHTS)
def main(folder: Path, cells: int, epochs: int, out: Path) -> None:
    """Write the weights."""
    weights = train(*examples(*read_mnist(folder, "train"), cells), epochs)
    with out.open("wb") as file:
        halved = {name: values.astype(np.float16) for name, values in weights.items()}
        np.savez_compressed(file, **halved)  # type: ignore[arg-type]
    print(f"{out}: {out.stat().st_size / 1e6:.2f} MB, {time.process_time():.0f} s of CPU")


def train(cells: Bytes, classes: Bytes, epochs: int) -> dict[str, Array]:
    """AdamW, at a rate that rises quickly and then falls to nothing."""
    random = np.random.default_rng(0)
    weights = {}
    for layer, shape in SHAPES.items():
        weights[layer] = random.standard_normal(shape, np.float32) * math.sqrt(2 / shape[0])
        weights[f"{layer}_bias"] = np.zeros(shape[1], np.float32)
    means = {name: np.zeros_like(values) for name, values in weights.items()}
    squares = {name: np.zeros_like(values) for name, values in weights.items()}
    batches, step = len(cells) // BATCH, 0
    for epoch in range(epochs):
        right = 0
        for batch in random.permutation(len(cells))[: batches * BATCH].reshape(-1, BATCH):
            step += 1
            chances, inputs = forward(weights, cells[batch] / np.float32(255))
            right += int((chances.argmax(1) == classes[batch]).sum())
            chances[np.arange(BATCH), classes[batch]] -= 1
            rate = RATE * min(step / 200, 1) * (1 - step / (epochs * batches))
            for name, slope in gradients(weights, inputs, chances / BATCH).items():
                means[name] += 0.1 * (slope - means[name])
                squares[name] += 0.01 * (slope * slope + 1e-16 - squares[name])
                weights[name] *= 1 - rate * DECAY
                weights[name] -= rate * means[name] / np.sqrt(squares[name])
        share, cpu = right / (batches * BATCH), time.process_time()
        print(f"epoch {epoch + 1}: {share:.2%} right, {cpu:.0f} s", flush=True)
    return weights


def gradients(
    weights: dict[str, Array], inputs: dict[str, Array], error: Array
) -> dict[str, Array]:
    """Back-propagate the error in the last layer's scores."""
    slopes: dict[str, Array] = {}
    layers = list(SHAPES)
    for depth, layer in reversed(list(enumerate(layers))):
        error = error.reshape(-1, SHAPES[layer][1])
        slopes[layer] = inputs[layer].reshape(len(error), -1).T @ error
        slopes[f"{layer}_bias"] = error.sum(0)
        if depth:
            below = inputs[f"after_{layers[depth - 1]}"]
            error = (error @ weights[layer].T).reshape(inputs[layer].shape)
            if layer in WINDOWS:
                error = _overlaid(error, WINDOWS[layer], below.shape[1])
            error = error.reshape(below.shape) * (below > 0)
    return slopes


def _overlaid(patches: Array, window: int, side: int) -> Array:
    """Add each patch back to the place in the picture that it was cut from."""
    count, steps = patches.shape[:2]
    patches = patches.reshape(count, steps, steps, window, window, -1)
    total = np.zeros((count, side + 2, side + 2, patches.shape[-1]), np.float32)
    for y, x in np.ndindex(window, window):
        total[:, y : y + 2 * steps : 2, x : x + 2 * steps : 2] += patches[:, :, :, y, x]
    return total[:, 1:-1, 1:-1]


if __name__ == "__main__":
    main()
