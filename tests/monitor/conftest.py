import pytest

from tests.monitor.workloads import Workloads


@pytest.fixture
def work(box):
    workloads = Workloads(box)
    yield workloads
    workloads.stop()
