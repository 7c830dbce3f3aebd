"""The callables that the fixtures in plugin.py return."""

from pathlib import Path

import pytest

from pytest_hwgen import synthesis, verilog
from pytest_hwgen.core.answers import Delivery, Prompt, Question
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.session import settings
from pytest_hwgen.system.files import read_text


class Llm:
    def __init__(self, config: pytest.Config) -> None:
        chosen = settings.of(config)
        if not chosen.live:
            pytest.skip("hwgen_llm needs a live model: --hwgen-model=openai:, hf: or cmd:")
        self._model = chosen.source
        config.add_cleanup(self._model.close)

    def __call__(self, prompt: str, sample: int = 0) -> str:
        answer = self._model.answer(Question("", Task.GENERATE, Prompt(prompt, prompt)), sample)
        if answer.delivery is Delivery.FAILED:
            raise HarnessError(answer.message)
        return answer.completion


class Synth:
    def __init__(self, config: pytest.Config) -> None:
        self._library = settings.of(config).library

    def __call__(self, source: str | Path, top: str | None = None) -> Measurement:
        """Power is measured under seeded random inputs."""
        return synthesis.measure(_design(source, top), None, self._library)


class Similarity:
    def __init__(self, config: pytest.Config) -> None:
        self._scorer = settings.of(config).scorer

    def __call__(self, a: str | Path, b: str | Path) -> float:
        return self._scorer.compare(self._scorer.graph(_design(a)), self._scorer.graph(_design(b)))


def _design(source: str | Path, top: str | None = None) -> Design:
    if isinstance(source, Path):
        return verilog.read_design(read_text(source, errors="replace"), top, origin=str(source))
    return verilog.read_design(source, top)
