"""In this checkout, `pytest --hwgen-model=...` runs the benchmark and not the unit tests."""

import pytest

pytest_plugins = ["pytester"]


def pytest_configure(config):
    if config.getoption("hwgen_model") and config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        imported = config.getoption("hwgen_suite") not in (None, "builtin")
        config.args = [] if imported else ["problems"]
