"""The bench for designs without a clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.lockstep import LockstepScript, Stretch

_WORKLOAD_VECTORS = 500
_EXHAUSTIVE_BITS = 12


@dataclass(frozen=True, kw_only=True)
class Combinational(ModelBench):
    """The testbench for a design without a clock.

    Args:
        model: A function from the inputs, by name, to a dict of the outputs, or a `Baseline`.
        vectors: How many inputs are drawn. With 12 input bits or fewer, all are tried instead.
        assume, cases, stimulus, workload: As for every shared bench; see docs/problems.md.

    Example:
        Combinational(lambda a, b: a // b, assume=lambda a, b: b != 0)
    """

    vectors: int = 1500

    def _timing(self) -> str:
        return "The module is combinational: its outputs depend only on its present inputs."

    def activity(self) -> str:
        return "It gets a new set of inputs in every cycle."

    def tries_everything(self, inputs: Bus) -> bool:
        return inputs.width <= _EXHAUSTIVE_BITS

    def directed(
        self, builder: ScriptBuilder, words: Sequence[int], latency: int
    ) -> LockstepScript:
        stretch = Stretch((), tuple(filter(None, builder.allowed_steps(words))))
        return LockstepScript(False, builder.inputs, builder.outputs, (0, 0), (stretch,))

    def _write(self, builder: ScriptBuilder) -> LockstepScript:
        source = builder.source
        typical = source.draw(self.workload or self.stimulus, source.uniform)
        inputs = list(islice(typical, _WORKLOAD_VECTORS))
        inputs += [source.complete(case, source.awkward) for case in self.cases]
        if self.tries_everything(builder.inputs):
            inputs += source.every()
        else:
            inputs += islice(self.testing_inputs(source), self.vectors)
        return LockstepScript(
            clocked=False,
            inputs=builder.inputs,
            outputs=builder.outputs,
            workload=(0, _WORKLOAD_VECTORS),
            stretches=(Stretch((), builder.steps(inputs)),),
        )
