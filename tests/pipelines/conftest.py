import pytest

import evalshape
from evalshape.warehouse.benchmark import Benchmark


@pytest.fixture(scope="module")
def table(home):
    with evalshape.connect(home) as connection:
        yield lambda name, benchmark="main": Benchmark(connection, benchmark).table(name)
