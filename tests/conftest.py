import sys

import pytest
from hypothesis import HealthCheck, settings

from intervalbench.registry import lookup as registry

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _plugins_stay_in_their_test():
    path = sys.path.copy()
    yield
    sys.path[:] = path
    registry.forget_plugins()
