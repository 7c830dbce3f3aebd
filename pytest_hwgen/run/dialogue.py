"""What a model is sent at each turn: a system message, the prompt, its replies and the feedback."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2.meta
import jinja2.sandbox

from pytest_hwgen.core.answers import Prompt, Question
from pytest_hwgen.core.conversation import Feedback, FeedbackLevel, Turn
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.problem.prompts import commented
from pytest_hwgen.store.records import Item
from pytest_hwgen.system.files import read_text

_VARIABLES = ("prompt", "task_id", "task")
_HEADINGS = {"assistant": "You replied:", "user": "Feedback:"}


@dataclass(frozen=True)
class Dialogue:
    turns: int = 1
    level: FeedbackLevel = FeedbackLevel.TEST
    system: str | None = None
    """None leaves it to the suite."""
    template: Path | None = None
    """Only the controller reads it, since a worker may be on another machine."""

    @property
    def identity(self) -> dict[str, Any]:
        """The settings that are not the default. Raises `InputError` for a faulty template."""
        chosen: dict[str, Any] = {} if self.system is None else {"system": self.system}
        if self.template:
            chosen["prompt"] = self._template[0]
        return chosen | ({"turns": self.turns, "feedback": self.level} if self.turns > 1 else {})

    def planned(self, item: Item) -> Item:
        """The item with the prompt and system message that are really sent."""
        prompt = self._framed(item.prompt, item.task_id, item.task)
        return replace(item, prompt=prompt, system=self._system_for(item.system))

    def question(self, first: Question, turns: Sequence[Turn], told: str) -> Question:
        """What follows these turns. `told` is the feedback on the last of them."""
        system = self._system_for(first.prompt.system)
        text, prefix = (
            self._framed(form, first.task_id, first.task)
            for form in (first.prompt.text, first.prompt.prefix)
        )
        later: list[tuple[str, str]] = []
        for number, turn in enumerate(turns, start=1):
            # Some servers refuse an empty message.
            later.append(("assistant", turn.completion if turn.completion.strip() else "(nothing)"))
            later.append(("user", turns[number].told if number < len(turns) else told))
        headed = [f"{_HEADINGS[role]}\n\n{content}" for role, content in later]
        # A base model must go on from the module's header, so its last attempt comes first.
        notes = [commented(note) for note in (system, *headed[-2:]) if note]
        return replace(
            first,
            prompt=Prompt(
                "\n\n".join(filter(None, [system, text, *headed])), "\n\n".join([*notes, prefix])
            ),
            chat=(*[("system", system)] * bool(system), ("user", text), *later),
        )

    def follow_up(self, feedback: Feedback, replies: int) -> str:
        """The message that asks for another reply, after so many."""
        wanted = "a corrected design"
        if feedback.passed:
            wanted = "a better design, or with the same one to finish"
        return (
            f"{feedback.text}\n\nReply with {wanted}. Give all of its code. "
            f"Your last reply is your answer. Replies left: {self.turns - replies}."
        )

    def _system_for(self, suites_own: str) -> str:
        return suites_own if self.system is None else self.system

    def _framed(self, prompt: str, task_id: str, task: Task) -> str:
        if not self.template:
            return prompt
        try:
            return self._template[1].render(prompt=prompt, task_id=task_id, task=task.value)
        except InputError:
            raise
        except Exception as error:  # a template can fail as any Python expression can
            raise InputError(
                f"{self.template} fails for {task_id}[{task}]: {error}. Fix the template."
            ) from None

    @cached_property
    def _template(self) -> tuple[str, jinja2.Template]:
        assert self.template
        source = read_text(self.template)
        environment = jinja2.sandbox.SandboxedEnvironment(undefined=jinja2.StrictUndefined)
        advice = "Put Verilog with {{ in it between {% raw %} and {% endraw %}."
        try:
            used = jinja2.meta.find_undeclared_variables(environment.parse(source))
            template = environment.from_string(source)
        except jinja2.TemplateSyntaxError as error:
            cause = str(error.message).rstrip(".")
            raise InputError(f"{self.template} line {error.lineno}: {cause}. {advice}") from None
        if unknown := sorted(used.difference(_VARIABLES)):
            raise InputError(
                f"{self.template} uses the unknown variable {unknown[0]}. "
                f"Choose from {', '.join(_VARIABLES)}. {advice}"
            )
        if "prompt" not in used:
            raise InputError(f"{self.template} leaves out the problem. Add {{{{ prompt }}}} to it.")
        return source, template
