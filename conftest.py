"""In this checkout, `pytest --hwgen-model=...` runs the benchmark and not the unit tests."""

from pathlib import Path

import pytest

pytest_plugins = ["pytester"]

FRONTIER = Path(__file__).parent / "problems" / "frontier"


def pytest_configure(config):
    if config.getoption("hwgen_model") and config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        imported = config.getoption("hwgen_suite") not in (None, "builtin")
        config.args = [] if imported else ["problems"]


def pytest_ignore_collect(collection_path):
    """The frontier suite takes long, so it runs only if it, or a path inside it, is named."""
    return True if collection_path == FRONTIER else None
