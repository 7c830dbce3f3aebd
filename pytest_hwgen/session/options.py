"""The options, each also an ini setting. Every pytest run imports this, so it stays light."""

from importlib import metadata
from typing import Any

import pytest

VALUES = {
    "model": (
        "MODEL",
        "score this model: openai:NAME, hf:NAME, file:PATH, cmd:COMMAND, agent:COMMAND, "
        "reference or demo",
    ),
    "suite": (
        "SUITE",
        "builtin (default), frontier, generated:SEED[:COUNT], verilogeval:DIR, rtllm:DIR, "
        "creativeval:DIR, chipbench:DIR, rtlopt:DIR, cvdp:FILE, or NAME[:ARGUMENT] for a suite "
        "that another package adds",
    ),
    "tasks": (
        "TASKS",
        "any of generate, design-METRIC, optimize-METRIC, rewrite, elaborate, where METRIC is "
        "area, delay or power (default: all that the suite has)",
    ),
    "scores": ("SCORES", "any of pass,eff,creativity (default: all)"),
    "samples": ("N", "answers for each problem and task (default: 10)"),
    "turns": ("N", "replies for each sample, with feedback between them (default: 1)"),
    "feedback": ("LEVEL", "what the model is told between turns: compile, or test (default)"),
    "system": ("TEXT", "a system message (default: the suite's, if it has one)"),
    "prompt": ("FILE", "a Jinja template with {{ prompt }} where the problem goes"),
    "depth": (
        "DEPTH",
        "deep (default) searches each answer that passes the testbench for a failing input; "
        "bench runs only the testbench",
    ),
    "stimulus-seed": ("N", "check the answers with other stimulus (default: 0)"),
    "k": ("KS", "the k of pass@k, eff@k and gain@k (default: 1,5,10)"),
    "threshold": ("T", "`baseline` gives efficiency credit only for beating the baseline"),
    "out": ("DIR", "the run's folder; the same command resumes it (default: under hwgen-runs/)"),
    "name": ("TEXT", "the run's label in reports and in its folder's name (default: the model)"),
    "shard": ("I/N", "this job's share of the items, from 1"),
    "base-url": ("URL", "the server of an openai: model"),
    "concurrency": ("N", "requests in flight, for the whole run (default: 8)"),
    "preset": (
        "NAME",
        "sampling settings to start from: default, creativeval, verilogeval or verilogeval-low",
    ),
    "temperature": ("X", "(default: 0.3)"),
    "top-p": ("X", "(default: 0.95)"),
    "top-k": ("N", "(default: none)"),
    "max-tokens": ("N", "the longest reply (default: the server's own limit)"),
    "seed": ("N", "from which each sample's seed derives (default: 0)"),
    "reasoning-effort": ("EFFORT", "such as low, medium or high (default: the server's own)"),
    "extra-body": ("JSON", "more fields for each request, as one JSON object"),
    "liberty": (
        "PATH",
        "measure with this cell library: a .lib or .lib.gz file, or a folder of them; repeatable "
        "(default: sky130_fd_sc_hd)",
    ),
    "similarity": ("SCORER", "default, or gnn4ip:WEIGHTS"),
}
LISTS = {"fail-under": ("TASK.SCORE=X", "exit non-zero below this floor; repeatable")}
FLAGS = {
    "base-model": "ask for plain completions, not chat replies",
    "keep-broken": "score imported problems that are broken, as published figures do",
}
# In TOML a number needs no quotes, where pytest can be told so.
_SCALAR: Any = str | int | float if pytest.version_tuple >= (9, 2) else "string"


_ENTRY_POINTS = {"model": "pytest_hwgen.models", "suite": "pytest_hwgen.suites"}


def declare(parser: pytest.Parser, *, for_help: bool) -> None:
    group = parser.getgroup("hwgen", "scoring a model's Verilog (pytest-hwgen)")
    for name, (metavar, text) in VALUES.items():
        if for_help and name in _ENTRY_POINTS:  # looking them up would slow every other pytest run
            added = sorted(metadata.entry_points(group=_ENTRY_POINTS[name]).names)
            text += f"; from other packages: {', '.join(added)}" if added else ""
        action = "append" if name == "liberty" else "store"
        group.addoption(f"--hwgen-{name}", metavar=metavar, action=action, help=text)
        parser.addini(_key(name), f"as --hwgen-{name}", type=_SCALAR, default="")
    for name, (metavar, text) in LISTS.items():
        group.addoption(f"--hwgen-{name}", metavar=metavar, action="append", help=text)
        parser.addini(_key(name), f"as --hwgen-{name}", type="args")
    for name, text in FLAGS.items():
        group.addoption(f"--hwgen-{name}", action="store_true", default=None, help=text)
        parser.addini(_key(name), f"as --hwgen-{name}", type="bool")


def typed(config: pytest.Config, name: str) -> bool:
    """Whether the option is on the command line."""
    return config.getoption(_key(name)) is not None


def dry_run(config: pytest.Config) -> bool:
    """Whether pytest was only asked to list or set up its tests."""
    modes = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")
    return any(config.getoption(mode, False) for mode in modes)


def reruns_failures(config: pytest.Config) -> bool:
    """Whether pytest selects its tests by what failed last time: --lf or --sw."""
    return any(config.getoption(mode, False) for mode in ("lf", "stepwise"))


def text(config: pytest.Config, name: str) -> str | None:
    value = _raw(config, name)
    if value == "" and not typed(config, name):
        return None
    return ",".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def lines(config: pytest.Config, name: str) -> list[str]:
    """Each use of a repeatable option, or each line of its ini setting."""
    value = _raw(config, name)
    given = value if isinstance(value, list) else str(value).strip().splitlines()
    return [line.strip() for line in given]


def flag(config: pytest.Config, name: str) -> bool:
    return bool(_raw(config, name))


def _raw(config: pytest.Config, name: str) -> object:
    return config.getoption(_key(name)) if typed(config, name) else config.getini(_key(name))


def _key(name: str) -> str:
    return f"hwgen_{name.replace('-', '_')}"
