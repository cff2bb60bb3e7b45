import csv
from pathlib import Path

import pytest

from reference.table import Table


@pytest.fixture(scope="session")
def tennis():
    """The 14 Saturday mornings of J. R. Quinlan, "Induction of Decision Trees" (1986)."""
    path = Path(__file__).parents[1] / "data" / "play-tennis.csv"
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return Table(header, rows)
