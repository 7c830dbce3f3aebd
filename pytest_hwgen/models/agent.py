"""`agent:COMMAND`: a program that works in a folder of its own, and can try its design."""

import contextlib
import json
import math
import os
import shlex
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from contextlib import closing
from pathlib import Path
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.conversation import Feedback
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.models import agent_sandbox
from pytest_hwgen.models.base import Model, ModelOptions, as_mapping
from pytest_hwgen.models.command import CANNOT_RUN, complaint, told_to_program
from pytest_hwgen.models.command_line import check_program, command_hash, named_files, private_parts
from pytest_hwgen.models.redaction import excerpt, redact, redact_answer, secret_values
from pytest_hwgen.models.usage import read_usage
from pytest_hwgen.system import agent_folder, process
from pytest_hwgen.system.agent_folder import DESIGN, PROGRAMS, PROMPT, USAGE
from pytest_hwgen.system.process.shell import Shell

WALL_S = 7200.0
"""Time spent waiting for feedback does not count."""
OUTPUT_MB = 64

_OWN_FILES = (DESIGN, PROMPT, USAGE)
_STORED_BYTES = 1 << 20
_NO_TRIES = f"No tries are left. {DESIGN}, as you leave it, is your answer."


class Agent(Model):
    def __init__(self, command: str, options: ModelOptions) -> None:
        check_program("agent", command)
        if options.base_model:
            raise InputError("An agent is no base model. Leave out --hwgen-base-model.")
        self._command = command
        self._sampling = options.sampling
        self._private = private_parts(command) | {*secret_values(self._sampling.extra_body or {})}
        self._home = Path.cwd()
        self._files = [path for path in named_files(command) if path.name not in _OWN_FILES]
        if outside := [path for path in self._files if path.parts[0] == ".."]:
            raise InputError(
                f"An agent runs in a folder of its own, so it can't find ../{outside[0].name}. "
                "Give that file's absolute path."
            )
        self._closed = threading.Event()
        self.hide([])

    @property
    def identity(self) -> Mapping[str, Any]:
        command = command_hash(self._command)
        return {"kind": "agent", "command_hash": command, **self._sampling.identity}

    def hide(self, places: Iterable[Path]) -> None:
        """Keep these out of the agent's sight, where bubblewrap works."""
        files = [(self._home / path).resolve() for path in self._files]
        self._sandbox = agent_sandbox.options(places, self._command, files)

    def answer(self, question: Question, index: int) -> Answer:
        return self.work(question, index, 0, lambda design: Feedback(_NO_TRIES))

    def work(
        self, question: Question, index: int, tries: int, try_design: Callable[[str], Feedback]
    ) -> Answer:
        """Run the agent once. It starts from the last design in the question, if there is one."""
        sent, variables = told_to_program(self._sampling, question, index)
        resumed = question.chat[-2][1] if question.turn > 1 else None
        with process.scratch() as private:
            folder, output = private / "work", private / "output"
            self._furnish(folder, question.prompt.text + _instructions(tries), resumed)
            path = f"{folder / PROGRAMS}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
            variables |= {"PATH": path, "HWGEN_TRIES": str(tries)}
            line = f"{self._line(folder, private / 'sandbox')} >{shlex.quote(str(output))} 2>&1"
            output.touch()
            with closing(Shell(wall_s=math.inf, output_mb=1)) as shell:
                prompt = (folder / PROMPT).read_text(encoding="utf-8")
                status = _in_background(lambda: shell.run(line, prompt, variables).code)
                fault = self._serve(status, folder, output, tries, try_design)
            wait([status])
            with output.open("rb") as file:
                file.seek(max(0, output.stat().st_size - _STORED_BYTES))
                printed = redact(file.read().decode(errors="replace"), _long(self._private))
            design = agent_folder.read(folder, DESIGN) or ""
            written = bool(design.strip()) and (folder / DESIGN).stat().st_mtime != 0
            facts = {"sent": sent, "output": printed, **_usage(folder)}
        if isinstance(fault, Feedback):
            return Answer("", Delivery.FAILED, fault.text, **facts)
        code = 0 if fault else status.result()
        fault = f"exited with status {code}" if code else fault
        if written or not fault:
            return Answer(redact_answer(design), message=fault and f"The agent {fault}.", **facts)
        said = complaint(printed, self._private)
        if code in CANNOT_RUN:
            raise InputError(f"The agent can't be run ({said}). Check the command.")
        return Answer(
            "", Delivery.FAILED, f"The agent {fault}, and left no design: {said}", **facts
        )

    def close(self) -> None:
        self._closed.set()

    def _furnish(self, folder: Path, prompt: str, design: str | None) -> None:
        agent_folder.install_hwgen(folder)
        (folder / PROMPT).write_text(prompt, encoding="utf-8")
        if design is not None:
            (folder / DESIGN).write_text(design, encoding="utf-8")
            os.utime(folder / DESIGN, (0, 0))  # an agent that fails at once has left no design
        # So that a path in the command means what it did where it was typed.
        for name in {path.parts[0] for path in self._files if not path.is_absolute()}:
            (folder / name).symlink_to(self._home / name)

    def _line(self, folder: Path, options_file: Path) -> str:
        command = shlex.join(["/bin/sh", "-c", self._command])
        if process.sandboxed():
            words = [*self._sandbox, "--bind", str(folder), str(folder)]
            options_file.write_bytes(b"".join(os.fsencode(word) + b"\0" for word in words))
            command = f"bwrap --args 9 {command} 9<{shlex.quote(str(options_file))}"
        return f"cd {shlex.quote(str(folder))} && exec {command}"

    def _serve(
        self,
        status: Future[int],
        folder: Path,
        output: Path,
        tries: int,
        try_design: Callable[[str], Feedback],
    ) -> str | Feedback:
        """Answer `hwgen try` until the agent ends. Returns why it must be stopped, if it must."""
        deadline = time.monotonic() + WALL_S
        while not wait([status], agent_folder.POLL_S).done:
            if self._closed.is_set():
                raise HarnessError("The run was stopped.")
            if time.monotonic() > deadline:
                return f"passed its time limit of {WALL_S:g} s"
            if output.stat().st_size > OUTPUT_MB << 20:
                return f"passed its output limit of {OUTPUT_MB} MB"
            for number, design in agent_folder.requests(folder):
                if tries < 1:
                    agent_folder.reply(folder, number, _NO_TRIES, 2)
                    continue
                tries, asked = tries - 1, time.monotonic()
                feedback = try_design(redact_answer(design))
                if feedback.error:
                    return feedback
                deadline += time.monotonic() - asked
                code = 0 if feedback.passed or feedback.finished else 1
                agent_folder.reply(folder, number, f"{feedback.text}\nTries left: {tries}.", code)
        return ""


def _instructions(tries: int) -> str:
    text = f"\n\nWrite your answer, as plain SystemVerilog, to the file {DESIGN} in this folder. "
    text += "That file, as you leave it, is judged. Your reply is not."
    if tries:
        text += f" The command `hwgen try` gives feedback on {DESIGN}. Tries left: {tries}."
    return text + "\n"


def _usage(folder: Path) -> dict[str, Any]:
    usage: dict[str, Any] = {}
    with contextlib.suppress(ValueError, RecursionError):
        usage = as_mapping(json.loads(agent_folder.read(folder, USAGE) or ""))
    return read_usage(usage) | {"served_by": excerpt(str(usage.get("model") or ""))}


def _long(secrets: Iterable[str]) -> list[str]:
    """Masking every short word of the command would leave little of an agent's output."""
    return [secret for secret in secrets if len(secret) >= 8]


def _in_background(run: Callable[[], int]) -> Future[int]:
    future: Future[int] = Future()

    def fulfil() -> None:
        try:
            future.set_result(run())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=fulfil, daemon=True).start()
    return future
