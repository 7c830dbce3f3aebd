"""`cmd:COMMAND`: the prompt on standard input, the answer on standard output."""

import shlex
import signal
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.base import Model, ModelOptions
from pytest_hwgen.models.command_line import check_program, private_parts
from pytest_hwgen.models.redaction import excerpt, redact, redact_answer
from pytest_hwgen.system.process import LimitExceeded
from pytest_hwgen.system.process.shell import Completed, Shell

WALL_S = 1800
OUTPUT_MB = 8

_CANNOT_RUN = (126, 127)  # a shell's statuses for a command that isn't executable, or isn't there
# Without pipefail, `ask | tee log` succeeds when `ask` crashes. Older versions of dash lack it.
_WITH_PIPEFAIL = """
(set -o pipefail) 2>/dev/null && exec /bin/sh -o pipefail -c "$1"
command -v bash >/dev/null && exec bash --posix -O xpg_echo -o pipefail -c "$1"
exec /bin/sh -c "$1"
"""


class Command(Model):
    def __init__(self, command: str, options: ModelOptions) -> None:
        check_program(command)
        self._command = command
        self._private = private_parts(command)
        self._piped = "|" in command.replace("||", "")
        self._sampling = options.sampling
        self._base_model = options.base_model
        self._shell = Shell(wall_s=WALL_S, output_mb=OUTPUT_MB)

    @property
    def identity(self) -> Mapping[str, Any]:
        return {
            "kind": "cmd",
            "command_hash": digest(self._command.encode(errors="surrogateescape")),
            "base_model": self._base_model,
            **asdict(self._sampling),
        }

    def answer(self, question: Question, index: int) -> Answer:
        settings = asdict(self._sampling) | {"seed": self._sampling.seed_for(question, index)}
        sent = {name: value for name, value in settings.items() if value is not None}
        variables = sent | {"task_id": question.task_id, "task": question.task, "index": index}
        line = self._command
        try:
            done = self._shell.run(
                f"set -- {shlex.quote(line)}{_WITH_PIPEFAIL}" if self._piped else line,
                question.prompt.prefix if self._base_model else question.prompt.text,
                {f"HWGEN_{name.upper()}": str(value) for name, value in variables.items()},
            )
        except LimitExceeded as limit:
            return Answer("", Delivery.FAILED, f"The command passed its {limit}.", sent=sent)
        succeeded = done.code == 0 or (self._piped and _reader_left_early(done))
        # jq prints "null" when a server's reply is an error rather than an answer.
        if succeeded and done.output.strip() not in ("", "null"):
            # Masking an argument could change a design, but text without a semicolon holds none.
            secrets = () if ";" in done.output else self._private
            return Answer(redact_answer(done.output, secrets), sent=sent)
        last_lines = redact(done.errors, self._private).strip().split("\n")[-3:]
        complaint = excerpt(" ".join(last_lines)) or "no message"
        if done.code in _CANNOT_RUN:
            raise InputError(f"The cmd: model can't be run ({complaint}). Check the command.")
        what = "printed no answer" if succeeded else f"exited with status {done.code}"
        return Answer("", Delivery.FAILED, f"The command {what}: {complaint}", sent=sent)

    def close(self) -> None:
        self._shell.close()


def _reader_left_early(done: Completed) -> bool:
    """As in `ask | head`, where `ask` fails only because `head` has read enough."""
    return done.code == 128 + signal.SIGPIPE or "Broken pipe" in done.errors
