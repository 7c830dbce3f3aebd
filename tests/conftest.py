import os

import pytest

from pytest_hwgen.core.answers import Prompt, Question
from pytest_hwgen.core.tasks import Task


def pytest_ignore_collect(config):
    """Scoring a model in a clone runs no unit test, so it must not need the `dev` extra."""
    return True if config.getoption("hwgen_model") else None


def pytest_configure(config):
    if not config.getoption("hwgen_model"):
        from hypothesis import settings

        settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
        settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Tests neither trust nor fill the user's cache. Workers share one, as in a real run."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HWGEN_CACHE", str(shared / "hwgen-cache"))
        yield


@pytest.fixture(autouse=True)
def _no_real_server(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def question():
    prompt = Prompt("Write an inverter.", "// An inverter.\nmodule inv(input a, output y);")
    return Question("inv", Task.GENERATE, prompt)


@pytest.fixture
def few_plugins(pytester, monkeypatch):
    """The other installed plugins would slow each of these many starts of pytest."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p hwgen -p xdist")
