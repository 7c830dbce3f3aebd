import pytest
from loopback import Loopback

from pytest_hwgen import models
from pytest_hwgen.models import endpoint
from pytest_hwgen.models.base import Sampling


@pytest.fixture
def server():
    with Loopback(lambda request: "fine") as server:
        yield server


@pytest.fixture
def connect(server, monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_PAUSE_S", 0.001)
    monkeypatch.setattr(endpoint, "RETRY_FOR_S", dict.fromkeys(endpoint.RETRY_FOR_S, 0.1))
    opened = []

    def connect(respond=None, *, url=None, base_model=False, **settings):
        server.respond = respond or server.respond
        sampling = Sampling(**settings)
        opened.append(
            models.load("openai:m", sampling, base_url=url or server.url, base_model=base_model)
        )
        return opened[-1]

    yield connect
    for model in opened:
        model.close()
