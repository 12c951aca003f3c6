"""Settings for the tests of the Python package."""

import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["SCIPY_ARRAY_API"] = "1"
os.environ["STEEP_CACHE_DIR"] = "off"

import steep

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("STEEP_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=["interpreter", "jit"])
def engine(request):
    with steep.use_engine(request.param):
        yield request.param


@pytest.fixture
def jit():
    """Fails if there is no device."""
    assert steep.current_device() is not None
    with steep.use_engine("jit"):
        steep.reset_stats()
        yield
