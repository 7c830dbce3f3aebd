"""Turns the value of --hwgen-model into a model."""

import difflib
import os
import re
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.base import Model, ModelOptions, Sampling, Source
from pytest_hwgen.models.command_line import program_name
from pytest_hwgen.models.extension import Extension
from pytest_hwgen.system.registry import Registry

PRESETS: dict[str, Sampling] = {
    "default": Sampling(),
    "creativeval": Sampling(top_k=10, max_tokens=1024),
    "verilogeval": Sampling(temperature=0.85, top_p=0.95, max_tokens=1024),
    "verilogeval-low": Sampling(temperature=0, top_p=0.01, max_tokens=1024),
}

_OWN = {
    "openai:NAME": "served:Served",
    "hf:NAME": "local:Local",
    "file:PATH": "recorded:load",
    "cmd:COMMAND": "command:Command",
    "agent:COMMAND": "agent:Agent",
    "reference": "reference:Reference",
    "demo": "demo:Demo",
}
_FORMS = {form.partition(":")[0]: form for form in _OWN}
_SOURCES = Registry[Source](
    "pytest_hwgen.models", {kind: f"{__package__}.{_OWN[form]}" for kind, form in _FORMS.items()}
)


def load(
    spec: str, sampling: Sampling, *, base_url: str | None = None, base_model: bool = False
) -> Model:
    """Check what can be checked without making a request or loading weights."""
    kind, name = _parse(spec)
    source, options = _SOURCES.load(kind), ModelOptions(sampling, base_url, base_model)
    if provider := _SOURCES.provider(kind):
        return Extension(kind, provider, source, name, options)
    return source(name, options)


def split(spec: str) -> tuple[str, str]:
    """The kind of model, and the text after its colon."""
    kind, _, name = spec.partition(":")
    return kind.strip(), name.strip()


def label(spec: str) -> str:
    """The value of --hwgen-model as it may be shown and stored: no arguments, and no local path.

    Two models can share a label. Their identities tell them apart.
    """
    kind, name = split(spec)
    if name and (kind == "file" or (kind == "hf" and Path(name).expanduser().is_dir())):
        return f"{kind}:{Path(os.path.normpath(Path(name).expanduser().absolute())).name}"
    if kind in ("cmd", "agent"):
        return f"{kind}:{program_name(name)}"
    # An extension's argument is shown only if it is a plain name, with no room for a login.
    return spec if kind in _FORMS or re.fullmatch(r"[\w./:+-]*", name) else kind


def _parse(spec: str) -> tuple[str, str]:
    kind, name = split(spec)
    # Only the first word is shown, since the rest may be a mistyped command with a key in it.
    option = "--hwgen-model=" + re.split(r"[^\w./-]", kind)[0]
    if kind not in _SOURCES.names:
        forms = {known: _FORMS.get(known, known) for known in _SOURCES.names}
        close = difflib.get_close_matches(kind.lower(), forms, n=1)
        hint = f"Did you mean {forms[close[0]]}? " if close else ""
        raise InputError(
            f"{option} is no kind of model. {hint}Use one of {', '.join(forms.values())}."
        )
    if kind in _FORMS and bool(name) != (":" in _FORMS[kind]):
        raise InputError(f"{option} has the wrong form. Write it as {_FORMS[kind]}.")
    return kind, name
