"""Masks known secrets in text that another program wrote, before it is shown or stored."""

import os
import re
from collections.abc import Iterable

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


def excerpt(text: str, secrets: Iterable[str] = ()) -> str:
    """Another program's error message as one short line, without secrets or terminal controls."""
    line = " ".join("".join(c if c.isprintable() else " " for c in redact(text, secrets)).split())
    if len(line) <= _MESSAGE_CHARACTERS:
        return line
    half = _MESSAGE_CHARACTERS // 2
    return f"{line[:half]} ... {line[-half:]}"


def _secrets_in_environment() -> list[str]:
    values = (os.environ.get(name, "") for name in os.environ if _SECRET_VARIABLE.search(name))
    return [value.strip() for value in values if len(value.strip()) >= 8]


def _masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= 6:
            text = text.replace(secret, _MASK)
        elif len(secret) >= 3:  # only as a whole word, or little of the text would be left
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", _MASK, text)
    return text
