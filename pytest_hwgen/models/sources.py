"""Turns the value of --hwgen-model into a model."""

import difflib
import os
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.base import Model, Sampling
from pytest_hwgen.models.redaction import redact

PRESETS: dict[str, Sampling] = {
    "default": Sampling(),
    "creativeval": Sampling(top_k=10, max_tokens=1024),
}

_FORMS = {
    "openai": "openai:NAME",
    "hf": "hf:NAME",
    "file": "file:PATH",
    "cmd": "cmd:COMMAND",
    "reference": "reference",
    "demo": "demo",
}


def load(
    spec: str, sampling: Sampling, *, base_url: str | None = None, base_model: bool = False
) -> Model:
    """Check what can be checked without making a request or loading weights."""
    kind, name = _parse(spec)
    # A base URL is not refused for other kinds: it may stand in an ini file that serves them all.
    match kind:
        case "openai":
            from pytest_hwgen.models.served import Served

            return Served(name, sampling, base_url=base_url, base_model=base_model)
        case "hf":
            from pytest_hwgen.models.local import Local

            return Local(name, sampling, base_model=base_model)
        case "file":
            from pytest_hwgen.models.recorded import Recorded

            return Recorded(Path(name).expanduser())
        case "cmd":
            from pytest_hwgen.models.command import Command

            return Command(name, sampling, base_model=base_model)
        case "reference":
            from pytest_hwgen.models.reference import Reference

            return Reference()
        case _:
            from pytest_hwgen.models.demo import Demo

            return Demo(sampling)


def label(spec: str) -> str:
    """The value of --hwgen-model as it may be shown and stored: no key, and no local path.

    What a path holds is in the model's identity, so shards in different checkouts still agree.
    """
    kind, _, name = (part.strip() for part in spec.partition(":"))
    if name and (kind == "file" or (kind == "hf" and Path(name).expanduser().is_dir())):
        return f"{kind}:{Path(os.path.normpath(Path(name).expanduser().absolute())).name}"
    return redact(spec)


def _parse(spec: str) -> tuple[str, str]:
    kind, _, name = (part.strip() for part in spec.partition(":"))
    option = f"--hwgen-model={' '.join(label(spec).split())}"
    if kind not in _FORMS:
        close = difflib.get_close_matches(kind.lower(), _FORMS, n=1)
        hint = f"Did you mean {_FORMS[close[0]]}? " if close else ""
        raise InputError(
            f"{option} is no kind of model. {hint}Use one of {', '.join(_FORMS.values())}."
        )
    if bool(name) != (":" in _FORMS[kind]):
        raise InputError(f"{option} has the wrong form. Write it as {_FORMS[kind]}.")
    return kind, name
