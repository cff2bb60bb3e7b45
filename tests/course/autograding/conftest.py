import importlib.util

import pytest

from tests.commands import need
from tests.course.autograding.clusters import Dask


@pytest.fixture
def _extra():
    need(importlib.util.find_spec("distributed"), "the cluster extra")


@pytest.fixture
def dask(_extra, tmp_path):
    """A running scheduler, with no workers yet."""
    with Dask(tmp_path) as dask:
        dask.start_scheduler()
        yield dask
