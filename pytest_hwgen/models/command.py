"""`cmd:COMMAND`: the prompt on standard input, the answer on standard output."""

import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.base import Model, ModelOptions
from pytest_hwgen.models.redaction import excerpt, keys_in, redact, redact_answer
from pytest_hwgen.system.process import LimitExceeded
from pytest_hwgen.system.process.shell import Shell

WALL_S = 1800
OUTPUT_MB = 8

_CANNOT_RUN = (126, 127)  # a shell's statuses for a command that isn't executable, or isn't there
_SHELL_WORDS = re.compile(
    r"\.|case|cd|command|eval|exec|exit|export|for|if|read|set|trap|ulimit|umask|unset|until|while"
)


class Command(Model):
    def __init__(self, command: str, options: ModelOptions) -> None:
        self._command = command
        self._keys = keys_in(command)
        self._sampling = options.sampling
        self._base_model = options.base_model
        self._shell = Shell(wall_s=WALL_S, output_mb=OUTPUT_MB)
        _check_program(command)

    @property
    def identity(self) -> Mapping[str, Any]:
        return {
            "kind": "cmd",
            "command": redact(self._command),
            "base_model": self._base_model,
            **asdict(self._sampling),
        }

    def answer(self, question: Question, index: int) -> Answer:
        settings = asdict(self._sampling) | {"seed": self._sampling.seed_for(question, index)}
        sent = {name: value for name, value in settings.items() if value is not None}
        told = sent | {"task_id": question.task_id, "task": question.task, "index": index}
        try:
            done = self._shell.run(
                self._command,
                question.prompt.prefix if self._base_model else question.prompt.text,
                {f"HWGEN_{name.upper()}": str(value) for name, value in told.items()},
            )
        except LimitExceeded as limit:
            return Answer("", Delivery.FAILED, f"The command passed its {limit}.", sent=sent)
        if done.code == 0:
            return Answer(redact_answer(done.output, self._keys), sent=sent)
        complaint = (
            excerpt(" ".join(done.errors.strip().split("\n")[-3:]), self._keys) or "no message"
        )
        if done.code in _CANNOT_RUN:
            raise InputError(f"The cmd: model can't be run ({complaint}). Check the command.")
        message = f"The command exited with status {done.code}: {complaint}"
        return Answer("", Delivery.FAILED, message, sent=sent)

    def close(self) -> None:
        self._shell.close()


def _check_program(command: str) -> None:
    """Only a plain first word can be looked up. Any other mistake shows on the first sample."""
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    try:
        for program in words:
            if program.startswith("PATH=") or not re.match(r"\w+=", program):
                break
        else:
            return
    except ValueError as error:
        raise InputError(f"The cmd: model can't be read: {error}. Check its quotes.") from None
    if not re.fullmatch(r"[\w./ +-]+", program) or _SHELL_WORDS.fullmatch(program):
        return
    if shutil.which(program) is None:
        fix = (
            "Make it executable and give its path, as in cmd:./NAME, or name its interpreter first."
            if Path(program).is_file()
            else "Check its name and PATH."
        )
        raise InputError(f"The cmd: model's program {redact(program)!r} can't be run. {fix}")
