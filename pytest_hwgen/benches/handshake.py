"""Checks a design with a valid/ready stream at each end."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from pytest_hwgen.benches.agreement import agreement
from pytest_hwgen.benches.script import Play, Reading, Script, Step
from pytest_hwgen.benches.wiring import (
    HANDSHAKE_INPUTS,
    HANDSHAKE_OUTPUTS,
    IN_READY,
    OUT_READY,
    OUT_VALID,
    RESET,
)
from pytest_hwgen.core.verdict import Status, Verdict


@dataclass(frozen=True)
class Phase:
    """A reset, and the transfers that follow it."""

    steps: tuple[Step, ...]
    release: tuple[int, ...]
    """For each step, the first cycle of the phase in which the source has it to offer."""
    gaps: tuple[int, ...] = (0,)
    """Idle cycles after each accepted input, repeating."""
    ready: tuple[bool, ...] | None = None
    """out_ready for each cycle, repeating. None keeps it high, and enforces the time limits."""
    sink_waits: bool = False
    """The sink raises out_ready only after it has seen out_valid."""
    cycles: int | None = None
    """The phase ends after so many cycles, finished or not."""
    paces: bool = False
    """Its inputs come back to back, and the design's interval is measured on them."""


@dataclass(frozen=True)
class HandshakeScript(Script):
    phases: tuple[Phase, ...]
    noise: tuple[int, ...]
    """The data inputs in each cycle in which nothing is offered, repeating."""
    max_latency: int
    max_interval: int

    @property
    def sequences(self) -> list[tuple[Step, ...]]:
        return [phase.steps for phase in self.phases]

    @property
    def patience(self) -> int:
        """Under back-pressure, the most cycles with out_ready high that may pass with no result."""
        return 4 * (self.max_latency + self.max_interval)

    def workload_then(self, others: Sequence[Self]) -> Self:
        return replace(self, phases=(*self.phases[:2], *(p for o in others for p in o.phases)))

    def play(self, read: list[int]) -> Play:
        return _Player(self, read).play()


class _Violation(Exception):
    """The handshake broke, so that nothing can be checked until the next reset."""


class _Player:
    def __init__(self, script: HandshakeScript, read: list[int]) -> None:
        self._script = script
        self._read = read
        self._failure: tuple[Status, str] | None = None
        self._right = 0
        self._results: list[tuple[Step, Reading]] = []
        self._latency = 0
        self._interval: float | None = None

    def play(self) -> Play:
        script = self._script
        for phase in script.phases:
            yield script.inputs.mask(RESET) | script.noise[len(self._read) % len(script.noise)]
            self._read.append(0)
            try:
                yield from self._transfer(phase)
            except _Violation:  # the later phases can still earn partial credit
                self._read.append(0)
        cycles = len(self._read)
        if self._failure is None:
            return Verdict(
                Status.PASS, "", 1.0, self._latency, self._interval, cycles_checked=cycles
            )
        share = self._right / max(len(script.steps), 1)
        kappa = agreement(script.steps, self._results, script.outputs.width)
        return Verdict(*self._failure, share, cycles_checked=cycles, agreement=kappa)

    def _transfer(self, phase: Phase) -> Generator[int, Reading, None]:
        script, steps, read = self._script, phase.steps, self._read
        in_valid, out_ready = map(script.inputs.mask, HANDSHAKE_INPUTS)
        in_ready, out_valid = map(script.outputs.mask, HANDSHAKE_OUTPUTS)
        patience, stall = script.patience, f"while {script.inputs.wiring.name(OUT_READY)} was low"
        cycle = accepted = delivered = waited = 0
        next_offer = last_result = 0
        stalled = False
        end = phase.cycles
        inputs_at, results_at = [], []

        while end is None or cycle < end:
            offered = accepted < len(steps) and cycle >= max(next_offer, phase.release[accepted])
            willing = phase.ready is None or phase.ready[cycle % len(phase.ready)]
            ready = willing and (stalled or not phase.sink_waits)
            data = (
                steps[accepted].inputs if offered else script.noise[len(read) % len(script.noise)]
            )
            reading = yield data | (in_valid if offered else 0) | (out_ready if ready else 0)
            value, unknown = reading
            looked_at = out_valid | (in_ready if offered else 0)
            step = steps[delivered] if delivered < accepted + offered else None

            if unknown & looked_at:
                got = script.outputs.describe(value, unknown & looked_at, unknown)
                raise self._violation(f"expected 0 or 1, got {got}")
            if offered and value & in_ready:
                next_offer = cycle + 1 + phase.gaps[accepted % len(phase.gaps)]
                accepted += 1
                inputs_at.append(cycle)

            if step is None:
                if value & out_valid:
                    raise self._violation(f"no result is owed: {self._flipped(OUT_VALID, 0)}")
            elif value & out_valid:
                looked_at |= step.checked
                wrong = (value ^ step.expected | unknown) & step.checked
                if wrong:
                    event = f"the result changed {stall}" if stalled else "wrong result"
                    self._fail(Status.MISMATCH, f"{event}: {self._contrast(step, reading)}")
                stalled, waited = not ready, 0
                if ready:
                    if delivered == accepted:
                        event = "a result was transferred before its input"
                        raise self._violation(f"{event}: {self._flipped(IN_READY, 1)}")
                    if phase.ready is None and phase.release[delivered] > last_result:
                        self._latency = max(self._latency, cycle - phase.release[delivered])
                    self._right += not wrong
                    self._results.append((step, reading))
                    delivered, last_result = delivered + 1, cycle
                    results_at.append(cycle)
                    if delivered == len(steps) and end is None:
                        end = cycle + script.max_latency + 3  # long enough to see a repeated result
            elif stalled:
                event = f"a result was dropped {stall}"
                raise self._violation(f"{event}: {self._contrast(step, reading)}")
            elif phase.ready is None:
                self._check_time(cycle, phase.release[delivered], last_result, step, reading)
            elif (waited := waited + willing) > patience:
                event = f"no result for {patience} cycles under back-pressure"
                raise self._violation(f"{event}: {self._contrast(step, reading)}", Status.TIMEOUT)

            read.append(looked_at)
            cycle += 1
        if phase.paces and self._interval is None:
            # The slower side counts, or a queue at the other would look like speed.
            span = max(cycles[-1] - cycles[0] for cycles in (inputs_at, results_at))
            self._interval = round(span / (len(steps) - 1), 3)

    def _check_time(
        self, cycle: int, release: int, last_result: int, step: Step, reading: Reading
    ) -> None:
        script = self._script
        if cycle < max(release + script.max_latency, last_result + script.max_interval):
            return
        if release > last_result:
            event = f"no result within the latency limit of {script.max_latency}"
        else:
            event = f"more than {script.max_interval} cycles between results of back-to-back inputs"
        raise self._violation(f"{event}: {self._contrast(step, reading)}", Status.TIMEOUT)

    def _contrast(self, step: Step, reading: Reading) -> str:
        inputs, outputs = self._script.inputs, self._script.outputs
        valid = outputs.mask(OUT_VALID)
        shown = step.checked | valid
        return (
            f"for {inputs.describe(step.inputs, ~inputs.mask(RESET, *HANDSHAKE_INPUTS))}, "
            f"expected {outputs.describe(step.expected | valid, shown)}, "
            f"got {outputs.describe(reading[0], shown, reading[1])}"
        )

    def _flipped(self, role: str, expected: int) -> str:
        name = self._script.outputs.wiring.name(role)
        return f"expected {name}={expected}, got {name}={1 - expected}"

    def _fail(self, status: Status, message: str) -> None:
        self._failure = self._failure or (status, f"cycle {len(self._read)}: {message}")

    def _violation(self, message: str, status: Status = Status.MISMATCH) -> _Violation:
        self._fail(status, message)
        return _Violation()
