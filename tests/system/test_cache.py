import os

import pytest

from pytest_hwgen import InputError
from pytest_hwgen.system import cache

TEXTS = cache.Cache[str]("texts", str, ())


@pytest.fixture(autouse=True)
def _small_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HWGEN_CACHE", str(tmp_path))
    monkeypatch.setenv("HWGEN_CACHE_MB", "1")


def test_the_cache_keeps_to_its_size_by_dropping_what_has_gone_longest_unused(tmp_path):
    (tmp_path / "notes.txt").write_text("not ours")
    TEXTS.put("used", "kept")
    for number in range(120):
        TEXTS.put(number, "x" * 20_000)
        os.utime(TEXTS.path(number), (number + 1, number + 1))
        assert TEXTS.get("used") == "kept"
        assert sum(size for _, size, _ in cache.entries()) <= 10**6
        os.utime(TEXTS.path("used"), (number, number))
        TEXTS.get("used")
    kept = [number for number in range(120) if TEXTS.path(number).exists()]
    assert len(kept) > 30
    assert kept == list(range(kept[0], 120))
    assert (tmp_path / "notes.txt").exists()


def test_a_size_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("HWGEN_CACHE_MB", "2GB")
    with pytest.raises(InputError, match="HWGEN_CACHE_MB is '2GB'"):
        TEXTS.put("key", "value")
