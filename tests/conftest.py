import faulthandler
import os

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")
# The tests already run in parallel, and their matrices are small: more threads only wait.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

TERMINAL = pytest.StashKey[int]()


def pytest_configure(config):
    config.stash[TERMINAL] = os.dup(2)  # during a test, stderr is captured


def pytest_runtest_teardown(item):
    """Bound the clean-up too: a failure cancels both of the time limits in pyproject.toml."""
    if seconds := float(item.config.getini("faulthandler_timeout")):
        faulthandler.dump_traceback_later(seconds, exit=True, file=item.config.stash[TERMINAL])
