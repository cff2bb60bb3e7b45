import dask
from distributed import LocalCluster

from grader.course.autograding.dask_executor import DaskExecutor

WORKERS = 6
"""One more than Dask's client keeps in its own, periodically refreshed list."""


def test_every_survey_finds_every_worker(tmp_path):
    """A worker that one survey misses is taken for lost, and its work is cancelled."""
    with (
        dask.config.set({"distributed.client.scheduler-info-interval": "1ms"}),
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            processes=False,
            host="tcp://127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=str(tmp_path),
        ) as cluster,
    ):
        executor = DaskExecutor(cluster.scheduler_address, confined=False)
        try:
            for _ in range(100):
                executor._survey()
                assert executor.threads == WORKERS
        finally:
            executor.shutdown()
