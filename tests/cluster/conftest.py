import os

import pytest


def pytest_sessionstart():
    """These tests start a SLURM without authentication, and mount file systems."""
    if not os.environ.get("WGAN_ISOLATED"):
        pytest.exit("run these tests with `make test-cluster`", returncode=2)
