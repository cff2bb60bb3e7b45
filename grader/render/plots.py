"""The geometry of small line plots; `templates/plots.html` draws them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from exercises.parts import Cut

# The plotting area, inside a picture of 360 by 210.
LEFT, RIGHT, TOP, BOTTOM = 46, 346, 14, 168


@dataclass(frozen=True)
class Axes:
    """Maps data to picture coordinates, as strings so that they never get a decimal comma."""

    x_low: float
    x_high: float
    y_high: float

    def x(self, value: float) -> str:
        """The distance from the picture's left edge."""
        return f"{LEFT + (RIGHT - LEFT) * (value - self.x_low) / (self.x_high - self.x_low):.1f}"

    def y(self, value: float) -> str:
        """The distance from the picture's top edge."""
        return f"{BOTTOM - (BOTTOM - TOP) * value / self.y_high:.1f}"

    def line(self, points: Iterable[tuple[float, float]]) -> str:
        """The `points` of a polyline."""
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)

    def curve(self, impurity: Callable[[Sequence[float]], float]) -> str:
        """An impurity against the first class's proportion, with more points where it is steep."""
        proportions = (3 * (k / 40) ** 2 - 2 * (k / 40) ** 3 for k in range(41))
        return self.line((p, impurity([p, 1 - p])) for p in proportions)

    def steps(self, cuts: Sequence[Cut]) -> str:
        """Gain against threshold, which is flat between neighbouring values."""
        return self.line((x, cut.gain) for cut in cuts for x in (cut.low, cut.high))
