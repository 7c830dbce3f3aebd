"""Masks known secrets in text that another program wrote, before it is shown or stored."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pytest_hwgen.core.digest import digest

_MASK = "***"
_MESSAGE_CHARACTERS = 400
_SECRET_VARIABLE = re.compile(
    r"(?:(?:^|_)(?:key|auth|sig|pass)|apikey|token|secret|passw(?:or)?d|authorization|credentials?)$",
    re.IGNORECASE,
)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Mask the given secrets, and the values of variables such as `*_KEY`."""
    return _masked(text, [*secrets, *_secrets_in_environment()])


def redact_answer(text: str, secrets: Iterable[str] = ()) -> str:
    """Mask only secrets too long to occur by chance, since a design may use a word like `none`."""
    return _masked(text, [s for s in (*secrets, *_secrets_in_environment()) if len(s) >= 16])


def secret_values(fields: Mapping[str, Any]) -> list[str]:
    """The text of each field, at any depth, that has a name such as `api_key`."""
    found = [v for name, v in fields.items() if isinstance(v, str) and _is_secret(name)]
    nested = (value for value in fields.values() if isinstance(value, Mapping))
    return found + [secret for inner in nested for secret in secret_values(inner)]


def redact_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """JSON data in which each of `secret_values` is replaced by a hash."""

    def shown(name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return redact_fields(value)
        return _MASK + digest(value)[:8] if isinstance(value, str) and _is_secret(name) else value

    return {name: shown(name, value) for name, value in fields.items()}


def excerpt(text: str, secrets: Iterable[str] = ()) -> str:
    """Another program's error message as one short line, without secrets or terminal controls."""
    line = " ".join("".join(c if c.isprintable() else " " for c in redact(text, secrets)).split())
    if len(line) <= _MESSAGE_CHARACTERS:
        return line
    half = _MESSAGE_CHARACTERS // 2
    return f"{line[:half]} ... {line[-half:]}"


def _is_secret(name: str) -> bool:
    return bool(_SECRET_VARIABLE.search(name.replace("-", "_")))


def _secrets_in_environment() -> list[str]:
    values = (os.environ.get(name, "") for name in os.environ if _is_secret(name))
    return [value.strip() for value in values if len(value.strip()) >= 8]


def _masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= 6:
            text = text.replace(secret, _MASK)
        elif len(secret) >= 3:  # only as a whole word, or little of the text would be left
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", _MASK, text)
    return text
