"""Checks a design that takes inputs in every cycle, and answers a constant time later."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from pytest_hwgen.benches.agreement import agreement
from pytest_hwgen.benches.script import Play, Reading, Script, Step
from pytest_hwgen.core.verdict import Status, Verdict


@dataclass(frozen=True)
class Stretch:
    """The cycles from one reset to the next."""

    reset: tuple[int, ...]
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class LockstepScript(Script):
    stretches: tuple[Stretch, ...]
    latencies: tuple[int, ...] = (0,)
    after_reset: Step = Step(0, 0, 0)  # noqa: RUF009 (a tuple, so it can be shared)
    """What the outputs hold until the first inputs after a reset show."""

    @property
    def sequences(self) -> list[tuple[Step, ...]]:
        return [stretch.steps for stretch in self.stretches]

    def workload_then(self, others: Sequence[Self]) -> Self:
        first, last = self.workload
        workload = replace(self.stretches[0], steps=self.stretches[0].steps[: last - first])
        return replace(self, stretches=(workload, *(s for o in others for s in o.stretches)))

    def play(self, read: list[int]) -> Play:
        readings = []
        for stretch in self.stretches:
            for inputs in stretch.reset:
                readings.append((yield inputs))
            for inputs, _, _ in stretch.steps:
                readings.append((yield inputs))

        # One latency has to explain the whole run. A failure is reported at the best fit.
        cycles = sum(len(stretch.steps) for stretch in self.stretches)
        for latency, due in self._due.items():
            if next(_wrong_cycles(due, readings), None) is None:
                read.extend(step.checked for step in due)
                shown = latency if self.clocked else None
                return Verdict(Status.PASS, "", 1.0, shown, 1.0, cycles_checked=cycles)
        failures = []
        for latency, due in self._due.items():
            wrong = list(_wrong_cycles(due, readings))
            message = self._describe(wrong[0], due[wrong[0]], readings[wrong[0]], latency)
            share = 1 - len(wrong) / sum(1 for step in due if step.checked)
            failures.append((share, message, due))
        share, message, due = max(failures, key=lambda failure: failure[0])
        kappa = agreement(due, list(zip(due, readings, strict=True)), self.outputs.width)
        return Verdict(Status.MISMATCH, message, share, cycles_checked=cycles, agreement=kappa)

    @cached_property
    def _due(self) -> dict[int, list[Step]]:
        """For each latency and cycle, the step whose result is due in that cycle."""
        due: dict[int, list[Step]] = {latency: [] for latency in self.latencies}
        for latency, steps in due.items():
            for stretch in self.stretches:
                steps += [Step(0, 0, 0)] * len(stretch.reset)
                steps += [*[self.after_reset] * latency, *stretch.steps][: len(stretch.steps)]
        return due

    def _describe(self, cycle: int, step: Step, reading: Reading, latency: int) -> str:
        cause = f"for {self.inputs.describe(step.inputs)}"
        if step is self.after_reset:
            cause = "just after reset"
        elif latency:
            cause += f" in cycle {cycle - latency}"
        if len(self.latencies) > 1:
            cause += f" (latency {latency} fits best)"
        return (
            f"{'cycle' if self.clocked else 'vector'} {cycle}: {cause}, "
            f"expected {self.outputs.describe(step.expected, step.checked)}, "
            f"got {self.outputs.describe(reading[0], step.checked, reading[1])}"
        )


def _wrong_cycles(due: list[Step], readings: list[Reading]) -> Iterator[int]:
    for cycle, ((_, expected, checked), (value, unknown)) in enumerate(
        zip(due, readings, strict=True)
    ):
        if (value ^ expected | unknown) & checked:
            yield cycle
