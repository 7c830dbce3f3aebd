"""The messages that scripts/sv-generate sends, in VerilogEval and in its fork ChipBench.

The script is parsed for its strings, and never run.
"""

import ast
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.prompts import commented
from pytest_hwgen.suites import hdl_text

_SCRIPT = Path("scripts/sv-generate")
_COMPLETION = "code-complete-iccad2023"
_SPECIFICATION = "spec-to-rtl"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wording:
    """By the script's task, the system message and what goes before a problem."""

    systems: dict[str, str]
    openings: dict[str, str]
    closing: str

    def completion(self, text: str, top: str) -> Prompt:
        """For a problem that ends in its module's header."""
        lines = text.splitlines()
        start = next((n for n, line in enumerate(lines) if f"module {top}" in line), len(lines))
        marked = [*(f"// {line}" for line in lines[:start]), "", *lines[start:]]
        whole = self.openings[_COMPLETION] + "\n".join(marked)
        return Prompt(whole, f"{whole.strip()}\n", self.systems[_COMPLETION])

    def specification(self, text: str, header: str) -> Prompt:
        return Prompt(
            f"\nQuestion:\n{text.strip()}\n{self.closing}\nAnswer:\n",
            f"{commented(text)}\n\n{header}\n",
            self.systems[_SPECIFICATION],
        )


def wording(checkout: Path) -> Wording | None:
    """None, with a warning, if there is no script, as when a dataset's folder was copied alone."""
    path = checkout / _SCRIPT
    if not path.is_file():
        _log.warning(
            "hwgen: %s is missing, so the prompts lack the suite's own system message and wording, "
            "and scores may not compare with published ones. To get them, name the dataset's "
            "folder inside a whole checkout.",
            path,
        )
        return None
    try:
        values = _constants(hdl_text.read(path))
        tasks = {task: values[f"prompts[{task!r}]"] for task in (_COMPLETION, _SPECIFICATION)}
        return Wording(
            {task: str(texts["system_msg"]) for task, texts in tasks.items()},
            {task: str(texts["prompt_prefix"]) for task, texts in tasks.items()},
            str(values["prompt_no_explain_suffix"]),
        )
    except (SyntaxError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The suite's prompts can't be read from {path} ({error!r:.100}). Restore that file, "
            "or copy the dataset's folder elsewhere to ask without them."
        ) from None


def _constants(source: str) -> dict[str, Any]:
    """The literals that the top level assigns, by the text of their target."""
    found = {}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Assign):
            try:
                found[ast.unparse(statement.targets[0])] = ast.literal_eval(statement.value)
            except ValueError:
                continue
    return found
