import csv

import pytest

from reference.table import Table
from tests.commands import ROOT


@pytest.fixture(scope="session")
def tennis():
    """The 14 Saturday mornings of J. R. Quinlan, "Induction of Decision Trees" (1986)."""
    path = ROOT / "tests/data/play-tennis.csv"
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return Table(header, rows)
