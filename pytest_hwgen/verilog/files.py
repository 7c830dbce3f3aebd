"""Reads an answer of several files in CVDP's form: {"code": [{"rtl/a.sv": "..."}]}."""

import json
import re
from collections.abc import Collection

_START = re.compile(r'\{\s*"(?:code|response)"\s*:')
_MOST_TRIED = 8


def as_code_blocks(reply: str, wanted: Collection[str]) -> str:
    """The files of the last such object as code blocks. Without one, the reply as it is."""
    for start in reversed(list(_START.finditer(reply))[-_MOST_TRIED:]):
        try:
            document, _ = json.JSONDecoder(strict=False).raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            continue
        code = document.get("code", document.get("response"))
        files = [
            (name, text)
            for entry in (code if isinstance(code, list) else [code])
            for name, text in (entry.items() if isinstance(entry, dict) else [("", entry)])
            if isinstance(text, str)
        ]
        if texts := [text for name, text in files if name in wanted] or [t for _, t in files]:
            return "\n```\n```\n".join(texts).encode(errors="replace").decode()
    return reply
