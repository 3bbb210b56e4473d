import socket

import psutil
import pytest
from local_cluster import local_cluster
from made_up_rasters import PRODUCTS, DiesOnce, cells, contents, grid_of

from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.outputs.folder import result_folder
from soilnet.rasters import cluster
from soilnet.rasters.run import write_rasters

pytestmark = pytest.mark.slow
GRID = grid_of(2100, 900)


def run(destination, job, **options):
    options = RunOptions(tile_size=256, **options)
    with result_folder(destination, options, []) as staging:
        totals = write_rasters(job, GRID, PRODUCTS, staging, options, Journal())
    return totals.tolist(), contents(destination)


def test_a_cluster_gives_the_same_folder_also_when_a_worker_is_killed(tmp_path):
    expected = run(tmp_path / "threads", cells)
    with local_cluster() as (address, workers):
        sockets = [each for child in psutil.Process().children() for each in child.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        assert run(tmp_path / "cluster", cells, scheduler=address) == expected

        with pytest.raises(UsageError, match="cannot see"):
            cluster.check_cluster(address, tmp_path / "not shared")
        with pytest.raises(TypeError):
            run(tmp_path / "faulty", len, scheduler=address)

        assert run(tmp_path / "killed", DiesOnce(1024, tmp_path / "victim"), scheduler=address) == expected
        assert [worker.pid for worker in workers if worker.poll() is not None] == [
            int((tmp_path / "victim").read_text())
        ]


def test_an_address_without_a_scheduler_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="No Dask scheduler answers"):
            run(tmp_path / "result", pytest.fail, scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert not list(tmp_path.iterdir())
