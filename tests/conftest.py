import gc

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

pytest.register_assert_rewrite("support")


def pytest_collection_finish():
    """As on the command line: the modules and the collected tests are no garbage, and looking through them is slow."""
    gc.freeze()
    gc.set_threshold(50_000)
