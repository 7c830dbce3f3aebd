"""The bench for free-running designs, which take inputs and give outputs in every cycle."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.lockstep import LockstepScript, Stretch
from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.stimulus import Source, Stimulus, Values
from pytest_hwgen.benches.wiring import RESET, Reset, Wiring
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.ports import Port

_WORKLOAD_CYCLES = 1000
_SHORT_STRETCHES = 24


@dataclass(frozen=True, kw_only=True)
class Clocked(ModelBench):
    """The testbench for a design with one clock that takes inputs in every cycle.

    Args:
        model: A function from the inputs to the outputs, a class with such a method `step`,
            or a `Baseline`.
        latency: Cycles until the model's result shows, or the least and most that are allowed.
            By default 1. A `Baseline` takes none, since it is followed cycle by cycle.
        after_reset: Outputs with a defined value between a reset and the first result.
        idle: Inputs that mean "nothing to do". The bench adds periods of them.
        cycles: The length of the bench's longest stretch without a reset.
        clock: The clock's name.
        reset: The name of a reset that is active high, a `Reset` for any other, or None.
        assume, cases, stimulus, workload: As for every shared bench; see docs/problems.md.

    Example:
        Clocked(Counter, latency=(1, 3), after_reset={"count": 0}, idle={"up": 0})
    """

    latency: int | tuple[int, int] | None = None
    after_reset: Values = field(default_factory=dict)
    idle: Values = field(default_factory=dict)
    cycles: int = 1000
    clock: str = "clk"
    reset: Reset | str | None = "rst"

    @property
    def wiring(self) -> Wiring:
        return Wiring.of(self.clock, self.reset)

    @property
    def latencies(self) -> range:
        if isinstance(self.model, Baseline):
            if self.latency or self.after_reset:
                raise InputError("A Baseline sets the timing. Remove `latency` and `after_reset`.")
            return range(1)
        if self.latency is None:
            return range(1, 2)
        least, most = (self.latency,) * 2 if isinstance(self.latency, int) else self.latency
        if not 0 <= least <= most:
            raise HarnessError(f"latency={self.latency} allows none. Give N or (least, most).")
        return range(least, most + 1)

    def _timing(self) -> str:
        least, most = self.latencies[0], self.latencies[-1]
        if isinstance(self.model, Baseline):
            timing = "The outputs are checked in every cycle, so their timing must be as specified."
        elif most == 0:
            timing = "The outputs for a cycle's inputs appear in that same cycle."
        elif least == most:
            timing = f"The outputs for the inputs of cycle t appear in cycle t + {most}."
        else:
            timing = (
                "The outputs for the inputs of cycle t appear in cycle t + L. Choose any latency L "
                f"from {least} to {most}; it must be constant, and the same for all outputs."
            )
        if most and self.after_reset:
            start = "a reset" if self.reset else "power-up"
            timing += f" From {start} until the first of them appears, {_words(self.after_reset)}."
        others = " The other inputs have no effect during reset." if self.reset else ""
        return f"{self.wiring.rules()}{others}\n\n{timing}"

    def activity(self) -> str:
        if self.idle:
            return f"About half the time it is idle: {_words(self.idle)}, and other inputs vary."
        if self.workload or self.stimulus:
            return "Its inputs follow typical use, in which it may often have nothing to do."
        return "It gets new inputs in every cycle."

    def testing_inputs(self, source: Source) -> Iterator[Values]:
        # Nobody has written a stimulus for such a design, and an even toss would never fill a FIFO.
        fill = source.leaning().__next__ if isinstance(self.model, Baseline) else source.awkward
        return self._inputs(source, self.stimulus, fill, longest_pause=4)

    def _playable(self, script: Script, ports: Sequence[Port]) -> Script:
        if self.reset:
            return script
        # A simulation powers up only once, so the model has to run through all the stretches.
        assert isinstance(script, LockstepScript)
        builder = self.builder(ports, 0)
        steps = builder.steps(
            builder.source.bus_values(script.inputs, s.inputs) for s in script.steps
        )
        return replace(script, workload=(0, _WORKLOAD_CYCLES), stretches=(Stretch((), steps),))

    def directed(
        self, builder: ScriptBuilder, words: Sequence[int], latency: int
    ) -> LockstepScript:
        stretches = tuple(
            Stretch(
                (reset,) if self.reset else (), tuple(filter(None, builder.allowed_steps(rest)))
            )
            for reset, *rest in builder.inputs.between_resets(words)[0 if self.reset else -1 :]
        )
        after_reset = builder.expect(self.after_reset)
        return LockstepScript(
            True, builder.inputs, builder.outputs, (0, 0), stretches, (latency,), after_reset
        )

    def _write(self, builder: ScriptBuilder) -> LockstepScript:
        source, flush = builder.source, self.latencies[-1]

        def stretch(inputs: Iterator[Values], cycles: int) -> Stretch:
            reset = builder.inputs.pack({**source.uniform(), RESET: 1})
            return Stretch((reset,), builder.steps(islice(inputs, cycles)))

        def testing() -> Iterator[Values]:
            return self.testing_inputs(source)

        if strangers := self.after_reset.keys() - set(builder.data_outputs):
            raise HarnessError(f"after_reset names {', '.join(strangers)}, which is no output.")
        typical = self._inputs(source, self.workload or self.stimulus, source.uniform, 32)
        stretches = [stretch(typical, _WORKLOAD_CYCLES), stretch(testing(), self.cycles)]
        if self.cases:
            cases = (source.complete(case, source.awkward) for case in self.cases)
            stretches.append(stretch(chain(cases, testing()), len(self.cases) + flush))
        for _ in range(_SHORT_STRETCHES):  # resets from many different states
            stretches.append(stretch(testing(), flush + source.rng.randint(2, 32)))
        return LockstepScript(
            clocked=True,
            inputs=builder.inputs,
            outputs=builder.outputs,
            workload=(1, 1 + _WORKLOAD_CYCLES),
            stretches=tuple(stretches),
            latencies=tuple(self.latencies),
            after_reset=builder.expect(self.after_reset),
        )

    def _inputs(
        self,
        source: Source,
        stimulus: Stimulus | None,
        fill: Callable[[], Values],
        longest_pause: int,
    ) -> Iterator[Values]:
        busy = source.draw(stimulus, fill)
        while True:
            yield from islice(busy, source.rng.randint(1, 32))
            if self.idle:
                for _ in range(source.rng.randint(1, longest_pause)):
                    yield source.complete(self.idle, fill)


def _words(values: Values) -> str:
    return " and ".join(f"`{name}` is {value}" for name, value in values.items())
