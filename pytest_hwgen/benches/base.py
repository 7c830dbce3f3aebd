"""What the shared benches have in common: a Python model, and stimulus to feed it."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from operator import or_
from random import Random
from typing import Any, Literal

from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.stimulus import Source, Stimulus, Values
from pytest_hwgen.benches.wiring import HANDSHAKE_INPUTS, HANDSHAKE_OUTPUTS, RESET, Wiring
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.ports import Port


@contextlib.contextmanager
def problems_own_code() -> Iterator[None]:
    """An exception in the author's `assume`, `stimulus` or constructor is the problem's fault."""
    try:
        yield
    except HarnessError:
        raise
    except Exception as error:
        raise HarnessError(f"The bench raised {error!r}.") from error


@dataclass(frozen=True)
class ModelBench(ABC):
    model: Callable[..., Any] | Baseline
    """A function from the data inputs, by name, to a dict of the outputs.

    For a design with state, a class with such a method `step`; each reset makes a new instance.
    Its optional method `allows` takes the same arguments, and says whether they may come next.
    A lone output needs no dict, and an output of None is not checked.
    With a `Baseline`, the problem's baseline is the model.
    """
    _: KW_ONLY
    assume: Callable[..., object] | Literal[True] | None = None
    """Says which inputs are allowed. True allows all, whatever `stimulus` yields."""
    cases: Sequence[Values] = ()
    """Inputs that are always tried, in this order."""
    stimulus: Stimulus | None = None
    """Yields inputs from a seeded `Random`, in place of the default. Ports left out are random."""
    workload: Stimulus | None = None
    """The stimulus over which power is measured, where typical use differs from `stimulus`."""

    @property
    def wiring(self) -> Wiring:
        return Wiring()

    @property
    def latencies(self) -> range:
        """The latencies that a design may have."""
        return range(1)

    @property
    def python(self) -> Callable[..., Any]:
        """The model as a function or a class."""
        return self.model.golden.python if isinstance(self.model, Baseline) else self.model

    @property
    def has_state(self) -> bool:
        return isinstance(self.python, type)

    @property
    def states_its_rules(self) -> bool:
        """Whether any input can be checked as allowed or not. If not, only `stimulus` knows."""
        if self.stimulus is None or self.assume is True:
            return True
        if isinstance(self.model, Baseline):
            return bool(self.model.assume or self.assume)
        return hasattr(self.model, "allows") if self.has_state else self.assume is not None

    def rules(self) -> str:
        """The prompt's words on what the bench does and checks."""
        conditions = self.model.rules() if isinstance(self.model, Baseline) else ""
        return f"{self._timing()}\n\n{conditions}".rstrip()

    @abstractmethod
    def _timing(self) -> str:
        """The prompt's words on timing, reset and handshake."""

    def pace(self) -> str:
        """The prompt's words on how cycles count towards a delay task's score."""
        return ""

    @abstractmethod
    def activity(self) -> str:
        """The prompt's words on what the design does while its power is measured."""

    @abstractmethod
    def directed(self, builder: ScriptBuilder, words: Sequence[int], latency: int) -> Script:
        """A script that drives one word of `builder.inputs` in each cycle, starting with a reset.

        Inputs that are not allowed are left out. `latency` is that of the design to be tested.
        """

    @abstractmethod
    def _write(self, builder: ScriptBuilder) -> Script: ...

    def testing_inputs(self, source: Source) -> Iterator[Values]:
        """Endless data inputs that may follow a reset."""
        return source.draw(self.stimulus, source.awkward)

    def script(self, ports: Sequence[Port], *seeds: int, workload_seed: int = 0) -> Script:
        """The bench's usual script or, after the same workload, its tests under each seed."""
        usual, *others = (self._written(ports, seed) for seed in (workload_seed, *seeds))
        return self._playable(usual.workload_then(others) if others else usual, ports)

    def _playable(self, script: Script, ports: Sequence[Port]) -> Script:
        return script

    def builder(self, ports: Sequence[Port], seed: int) -> ScriptBuilder:
        inputs, outputs = self.buses(ports)
        screen = self.model.golden.screen if isinstance(self.model, Baseline) else None
        rules = tuple(rule for rule in (self.assume, screen) if callable(rule))
        source = Source(inputs.without(RESET, *HANDSHAKE_INPUTS), Random(seed), rules)
        data_outputs = outputs.without(*HANDSHAKE_OUTPUTS).names
        redraws = isinstance(self.model, Baseline) and hasattr(self.python, "allows")
        return ScriptBuilder(self.python, source, inputs, outputs, data_outputs, redraws)

    def buses(self, ports: Sequence[Port]) -> tuple[Bus, Bus]:
        """The inputs and the outputs."""
        shapes = {port.name: (port.direction, port.width) for port in ports}
        for role, name in self.wiring.names:
            direction = "output" if role in HANDSHAKE_OUTPUTS else "input"
            if shapes.pop(name, None) != (direction, 1):
                raise HarnessError(
                    f"A {type(self).__name__} bench needs a one-bit {direction} named {name}. "
                    f"Add it to baseline.sv, or name another port with `{role[1:]}=`."
                )
        if any(port.direction == "inout" for port in ports):
            raise HarnessError("The shared benches can't drive an inout port. Use a Cocotb bench.")
        return Bus.of(ports, "input", self.wiring), Bus.of(ports, "output", self.wiring)

    def _written(self, ports: Sequence[Port], seed: int) -> Script:
        builder = self.builder(ports, seed)
        with problems_own_code():
            script = self._write(builder)
        checked = reduce(or_, (step.checked for step in script.steps), 0)
        if isinstance(self.model, Baseline) and not seed:  # another may just miss a rare result
            for name in builder.data_outputs:
                if (
                    not builder.outputs.field(checked, name)
                    and self.model.free.get(name) is not True
                ):
                    raise HarnessError(
                        f"The baseline's `{name}` is X or free in every cycle. Reset the registers "
                        f'behind it, or say so with Baseline(free={{"{name}": True}}).'
                    )
        if builder.data_outputs and not checked:
            raise HarnessError("The Python model checks no output. Does it lack a `return`?")
        return script
