"""The parsed options of a run. The controller parses those that only affect the report."""

import difflib
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import pytest

from pytest_hwgen import models, similarity, suites, synthesis
from pytest_hwgen.core.conversation import FeedbackLevel
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.core.verdict import Checking, Depth
from pytest_hwgen.judge import tools
from pytest_hwgen.models.base import Model, Sampling
from pytest_hwgen.run.dialogue import Dialogue
from pytest_hwgen.session import options

T = TypeVar("T")
Word = TypeVar("Word", bound=str)

MAX_SAMPLES = 10_000
MAX_CONCURRENCY = 1_000
MAX_TURNS = 100
_OUR_FIELDS = ("model", "messages", "input", "prompt", "stream", "stream_options", "n")
_CREATIVE_TASKS = (Task.GENERATE, Task.REWRITE, Task.ELABORATE)


@dataclass(frozen=True)
class Settings:
    # These can hold a secret, and pytest prints a function's arguments in its tracebacks.
    model: str = field(repr=False)
    base_url: str | None = field(repr=False)
    name: str
    base_model: bool
    sampling: Sampling = field(repr=False)
    dialogue: Dialogue
    concurrency: int
    suite: str
    keep_broken: bool
    tasks: tuple[Task, ...] | None
    scores: tuple[ScoreKind, ...]
    samples: int
    checking: Checking
    out: Path | None
    shard: tuple[int, int] | None
    liberty: tuple[Path, ...]
    scorer_name: str

    @classmethod
    def read(cls, config: pytest.Config) -> "Settings":
        def get(name: str, parse: Callable[[str], T]) -> T | None:
            return parsed(config, name, parse)

        preset = get("preset", lambda text: _choice(text, models.PRESETS)) or "default"
        sampling = {
            "temperature": get("temperature", _number(0, 10)),
            "top_p": get("top-p", _number(0, 1)),
            "top_k": get("top-k", _whole(1)),
            "max_tokens": get("max-tokens", _whole(1)),
            "seed": get("seed", _whole(0)),
            "reasoning_effort": get("reasoning-effort", _word),
            "extra_body": _extra_body(options.text(config, "extra-body")),
        }
        return cls(
            model=get("model", str) or "",
            base_url=get("base-url", str),
            name=" ".join((get("name", str) or "").split()),
            base_model=options.flag(config, "base-model"),
            sampling=overridden(models.PRESETS[preset], sampling),
            dialogue=_dialogue(config),
            concurrency=get("concurrency", _whole(1, MAX_CONCURRENCY)) or 8,
            suite=get("suite", str) or "builtin",
            keep_broken=options.flag(config, "keep-broken"),
            tasks=get("tasks", lambda text: _choices(text, Task)),
            scores=get("scores", lambda text: _choices(text, ScoreKind)) or tuple(ScoreKind),
            samples=get("samples", _whole(1, MAX_SAMPLES)) or 10,
            checking=Checking(
                get("depth", lambda text: _choice(text, Depth)) or Depth.DEEP,
                get("stimulus-seed", _whole(0)) or 0,
            ),
            out=get("out", _path),
            shard=get("shard", _shard),
            liberty=tuple(
                _parse("liberty", text, _path) for text in options.lines(config, "liberty")
            ),
            scorer_name=get("similarity", str) or "default",
        )

    @property
    def imported(self) -> bool:
        """Whether the suite is any but the built-in one, `frontier` and `generated` included."""
        return self.suite != "builtin"

    @property
    def live(self) -> bool:
        """Whether the answers come from a real model, and so cost time or money."""
        return models.split(self.model)[0] not in ("", "file", "reference", "demo")

    @property
    def gives_own_designs(self) -> bool:
        """Whether the answers are meant to be the problems' own designs."""
        return models.split(self.model)[0] in ("reference", "demo")

    @property
    def absolute_suite(self) -> str:
        """The suite, named so that it is found from any folder."""
        kind, path = self.suite.partition(":")[0], self._suite_path
        return f"{kind}:{path.absolute()}" if path else self.suite

    @property
    def suite_label(self) -> str:
        """An imported suite is known by its folder's name, which is the same on every machine."""
        kind, _, place = self.suite.partition(":")
        if path := self._suite_path:
            place = path.resolve().name
        return f"{kind}:{place}" if place else kind

    @property
    def _suite_path(self) -> Path | None:
        """The file or folder of an imported suite. Any other suite's argument is not a path."""
        kind, _, place = self.suite.partition(":")
        is_path = place and kind not in suites.PACKAGED and not suites.provider(self.suite)
        return Path(place).expanduser() if is_path else None

    def measures(self, task: Task) -> bool:
        return ScoreKind.EFF in self.scores and task.metric is not None

    def compares(self, task: Task) -> bool:
        return ScoreKind.CREATIVITY in self.scores and task in _CREATIVE_TASKS

    def wants(self, task: Task) -> bool:
        """Whether the task is asked for, and feeds a score that is."""
        scored = ScoreKind.PASS in self.scores or self.measures(task) or self.compares(task)
        return scored and task in (self.tasks or Task)

    def tools(self, tasks: Collection[Task]) -> dict[str, str]:
        """The version of each tool that these tasks need. Raises for one that is missing."""
        provider = suites.provider(self.suite)
        ours = self.suite.partition(":")[0] in suites.PACKAGED
        used = tools.versions(cocotb=bool(provider) or ours)
        if provider:
            used["suite"] = provider
        if any(map(self.measures, tasks)):
            # A user's library can be edited without a change of its name.
            edition = f" ({self.library.key[:8]})" if self.liberty else ""
            used["library"] = self.library.name + edition
        if any(map(self.compares, tasks)):
            used["similarity"] = self.scorer.name
        return used

    @cached_property
    def source(self) -> Model:
        return models.load(
            self.model, self.sampling, base_url=self.base_url, base_model=self.base_model
        )

    @cached_property
    def library(self) -> synthesis.Library:
        return synthesis.load_library(self.liberty or None)

    @cached_property
    def scorer(self) -> similarity.Scorer:
        return similarity.load(self.scorer_name)


_KEY = pytest.StashKey[Settings]()


def of(config: pytest.Config) -> Settings:
    if _KEY not in config.stash:
        config.stash[_KEY] = Settings.read(config)
    return config.stash[_KEY]


def parsed(config: pytest.Config, name: str, parse: Callable[[str], T]) -> T | None:
    text = options.text(config, name)
    return None if text is None else _parse(name, text, parse)


def _parse(name: str, text: str, parse: Callable[[str], T]) -> T:
    try:
        if text == "":
            raise InputError("it has no value. Give one, or leave the option out.")
        return parse(text)
    except InputError as error:
        raise InputError(f"--hwgen-{name}={text}: {error}") from None


def overridden(defaults: T, changes: Mapping[str, object]) -> T:
    given = {name: value for name, value in changes.items() if value is not None}
    return replace(defaults, **given)  # type: ignore[type-var]


def _dialogue(config: pytest.Config) -> Dialogue:
    given = {
        "turns": parsed(config, "turns", _whole(1, MAX_TURNS)),
        "level": parsed(config, "feedback", lambda text: _choice(text, FeedbackLevel)),
        "system": options.text(config, "system"),
        "template": parsed(config, "prompt", _path),
    }
    dialogue = overridden(Dialogue(), given)
    if models.split(options.text(config, "model") or "")[0] != "file":
        return dialogue
    # Recorded answers were not asked for in this way, whatever an ini file says.
    changed = {
        "turns": dialogue.turns > 1,
        "system": dialogue.system is not None,
        "prompt": dialogue.template is not None,
    }
    for name in changed:
        if changed[name] and options.typed(config, name):
            raise InputError(
                f"--hwgen-{name} can't change a file's recorded answers. Leave it out."
            )
    return Dialogue()


def _extra_body(text: str | None) -> dict[str, Any] | None:
    """Its text may hold a key, so no error repeats it."""
    if text is None:
        return None
    try:
        fields = msgspec.json.decode(text.encode(errors="replace"), type=dict[str, Any])
    except msgspec.DecodeError as error:
        raise InputError(
            f"--hwgen-extra-body is not a JSON object ({error}). Quote it for the shell, as in "
            """--hwgen-extra-body='{"min_p": 0.05}'."""
        ) from None
    for name in fields:
        if name == "extra_body":  # as it is written for OpenAI's Python client
            raise InputError("--hwgen-extra-body sets extra_body. Give the fields inside it.")
        if name in vars(Sampling()) or name in ("max_completion_tokens", "max_output_tokens"):
            option = re.sub("_(completion_|output_)?", "-", name)
            raise InputError(f"--hwgen-extra-body sets {name}. Use --hwgen-{option} for that.")
        if name in _OUR_FIELDS:
            raise InputError(f"--hwgen-extra-body sets {name}, which is the run's own. Remove it.")
    return fields or None


def _word(text: str) -> str:
    """Servers differ in the efforts that they take, so the server checks it."""
    if not re.fullmatch(r"[A-Za-z_-]+", text):
        raise InputError("give one word, such as low, medium or high.")
    return text.lower()


def _path(text: str) -> Path:
    return Path(text).expanduser().absolute()


def _whole(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,10}", text) or not least <= int(text) <= most:
            raise InputError(f"give a whole number from {least} to {most:,}.")
        return int(text)

    return parse


def _number(least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise InputError(f"give a number from {least} to {most}, such as 0.5.")
        return value

    return parse


def _choice(text: str, among: Iterable[Word]) -> Word:
    known = {str(word): word for word in among}
    if text not in known:
        close = difflib.get_close_matches(text, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
        raise InputError(f"{text!r} is unknown. {hint}")
    return known[text]


def _choices(text: str, among: Iterable[Word]) -> tuple[Word, ...]:
    chosen = {_choice(word, among) for word in text.replace(",", " ").split() or [text]}
    return tuple(word for word in among if word in chosen)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError("give I/N with I from 1 to N, such as 1/3.")
    return int(found[1]), int(found[2])
