"""The callables that the fixtures in plugin.py return."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pytest

from pytest_hwgen import verilog
from pytest_hwgen.core.answers import Delivery, Prompt, Question
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.session import settings
from pytest_hwgen.synthesis.project import measure_project
from pytest_hwgen.system.files import read_text
from pytest_hwgen.verilog.project import Project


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

    def __call__(
        self,
        source: str | Path | Iterable[str | Path],
        top: str | None = None,
        *,
        includes: Iterable[str | Path] = (),
        defines: Mapping[str, object] | None = None,
        parameters: Mapping[str, object] | None = None,
        black_boxes: Iterable[str] = (),
    ) -> Measurement:
        """Power is measured under seeded random inputs."""
        project = Project(includes=[*map(Path, _several(includes))])
        if isinstance(source, str):
            project.text = source
        else:
            project.add(map(Path, _several(source)))
        project.top = top or project.top
        project.black_boxes += map(str, _several(black_boxes))
        project.defines += (f"{name}={_verilog(v)}" for name, v in (defines or {}).items())
        project.parameters |= {name: _verilog(v) for name, v in (parameters or {}).items()}
        return measure_project(project, self._library)


def _several(given: str | Path | Iterable[str | Path]) -> Iterable[str | Path]:
    return [given] if isinstance(given, str | Path) else given


def _verilog(value: object) -> str:
    return "1" if value is None else str(int(value) if isinstance(value, bool) else value)


class Similarity:
    def __init__(self, config: pytest.Config) -> None:
        self._scorer = settings.of(config).scorer

    def __call__(self, a: str | Path, b: str | Path) -> float:
        return self._scorer.compare(self._scorer.graph(_design(a)), self._scorer.graph(_design(b)))


def _design(source: str | Path) -> Design:
    if isinstance(source, Path):
        return verilog.read_design(read_text(source, errors="replace"), origin=str(source))
    return verilog.read_design(source)
