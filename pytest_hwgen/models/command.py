"""`cmd:COMMAND`: the prompt on standard input, the answer on standard output."""

import json
import shlex
import signal
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.base import Model, ModelOptions, Sampling
from pytest_hwgen.models.command_line import check_program, command_hash, private_parts
from pytest_hwgen.models.redaction import excerpt, redact, redact_answer, redact_fields
from pytest_hwgen.system.process import LimitExceeded, scratch
from pytest_hwgen.system.process.shell import Completed, Shell

WALL_S = 1800
OUTPUT_MB = 8

CANNOT_RUN = (126, 127)  # a shell's statuses for a command that isn't executable, or isn't there
# Without pipefail, `ask | tee log` succeeds when `ask` crashes. Older versions of dash lack it.
_WITH_PIPEFAIL = """
(set -o pipefail) 2>/dev/null && exec /bin/sh -o pipefail -c "$1"
command -v bash >/dev/null && exec bash --posix -O xpg_echo -o pipefail -c "$1"
exec /bin/sh -c "$1"
"""


class Command(Model):
    def __init__(self, command: str, options: ModelOptions) -> None:
        check_program("cmd", command)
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
            "command_hash": command_hash(self._command),
            "base_model": self._base_model,
            **self._sampling.identity,
        }

    def answer(self, question: Question, index: int) -> Answer:
        sent, variables = told_to_program(self._sampling, question, index)
        line = self._command
        try:
            with scratch() as folder:
                messages = folder / "messages.json"
                messages.write_text(json.dumps(question.messages))
                done = self._shell.run(
                    f"set -- {shlex.quote(line)}{_WITH_PIPEFAIL}" if self._piped else line,
                    question.prompt.prefix if self._base_model else question.prompt.text,
                    variables | {"HWGEN_MESSAGES": str(messages)},
                )
        except LimitExceeded as limit:
            return Answer("", Delivery.FAILED, f"The command passed its {limit}.", sent=sent)
        succeeded = done.code == 0 or (self._piped and _reader_left_early(done))
        # jq prints "null" when a server's reply is an error rather than an answer.
        if succeeded and done.output.strip() not in ("", "null"):
            # Masking an argument could change a design, but text without a semicolon holds none.
            secrets = () if ";" in done.output else self._private
            return Answer(redact_answer(done.output, secrets), sent=sent)
        said = complaint(done.errors, self._private)
        if done.code in CANNOT_RUN:
            raise InputError(f"The cmd: model can't be run ({said}). Check the command.")
        what = "printed no answer" if succeeded else f"exited with status {done.code}"
        return Answer("", Delivery.FAILED, f"The command {what}: {said}", sent=sent)

    def close(self) -> None:
        self._shell.close()


def told_to_program(
    sampling: Sampling, question: Question, index: int
) -> tuple[dict[str, Any], dict[str, str]]:
    """A reply's settings as they are stored, and the variables that pass them to a program."""
    settings = asdict(sampling) | {"seed": sampling.seed_for(question, index)}
    sent = {name: value for name, value in settings.items() if value is not None}
    sample = {"task_id": question.task_id, "task": question.task, "index": index}
    return redact_fields(sent), {
        f"HWGEN_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in (sent | sample | {"turn": question.turn}).items()
    }


def complaint(errors: str, private: Iterable[str]) -> str:
    """The last lines that a failed program printed."""
    return excerpt(" ".join(redact(errors, private).strip().split("\n")[-3:])) or "no message"


def _reader_left_early(done: Completed) -> bool:
    """As in `ask | head`, where `ask` fails only because `head` has read enough."""
    return done.code == 128 + signal.SIGPIPE or "Broken pipe" in done.errors
