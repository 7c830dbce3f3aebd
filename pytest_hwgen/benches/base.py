"""What the shared benches have in common: a Python model, and stimulus to feed it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from random import Random
from typing import Any, ClassVar

from pytest_hwgen.benches.bus import CLOCK, Bus
from pytest_hwgen.benches.script import Script, Step
from pytest_hwgen.benches.stimulus import Source, Stimulus, Values
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.ports import Port

RESET_RULE = (
    "Inputs change just after the rising edge of `clk`, and outputs are read just before the next "
    "one. `rst` is a synchronous reset, active high. It can come at any time and may last only one "
    "cycle. Outputs are ignored while it is high. Registers power up unknown."
)


@dataclass(frozen=True)
class ModelBench(ABC):
    model: Callable[..., Any]
    """A function from the data inputs, by name, to a dict of the outputs.

    For a design with state, a class with such a method `step`; each reset makes a new instance.
    A lone output needs no dict, and an output of None is not checked.
    """
    _: KW_ONLY
    assume: Callable[..., object] | None = None
    """Says which inputs are allowed."""
    cases: Sequence[Values] = ()
    """Inputs that are always tried, in this order."""
    stimulus: Stimulus | None = None
    """Yields inputs from a seeded `Random`, in place of the default. Ports left out are random."""
    workload: Stimulus | None = None
    """The same for the stretch over which power is measured, where typical use differs."""

    _control_inputs: ClassVar[tuple[str, ...]] = ()
    _control_outputs: ClassVar[tuple[str, ...]] = ()

    @property
    def latencies(self) -> range:
        """Those that a design may have."""
        return range(1)

    @abstractmethod
    def rules(self) -> str:
        """The prompt's words on timing, reset and handshake."""

    @abstractmethod
    def activity(self) -> str:
        """The prompt's words on what the design does while its power is measured."""

    @abstractmethod
    def _write(self, author: "Author") -> Script: ...

    def script(self, ports: Sequence[Port]) -> Script:
        inputs, outputs = Bus.of(ports, "input"), Bus.of(ports, "output")
        for names, direction in (
            (self._control_inputs, "input"),
            (self._control_outputs, "output"),
        ):
            for name in names:
                if Port(name, direction, 1) not in ports:  # type: ignore[arg-type]
                    raise HarnessError(
                        f"A {type(self).__name__} bench needs a one-bit {direction} named {name}. "
                        "Add it to baseline.sv."
                    )
        if len(inputs.ports) + len(outputs.ports) < len(ports):
            raise HarnessError("The shared benches can't drive an inout port. Use a Cocotb bench.")
        source = Source(inputs.without(*self._control_inputs), Random(0), self.assume)
        data_outputs = outputs.without(*self._control_outputs).names
        author = Author(self.model, source, inputs.without(CLOCK), outputs, data_outputs)
        try:
            script = self._write(author)
        except HarnessError:
            raise
        except Exception as error:  # in the author's `assume`, `stimulus` or constructor
            raise HarnessError(f"The bench raised {error!r}.") from error
        if data_outputs and not any(step.checked for step in script.steps):
            raise HarnessError("The Python model checks no output. Does it lack a `return`?")
        return script


@dataclass(frozen=True)
class Author:
    """Turns input values into a script's steps, by way of the model."""

    model: Callable[..., Any]
    source: Source
    inputs: Bus
    outputs: Bus
    data_outputs: list[str]

    def steps(self, inputs: Iterable[Values]) -> tuple[Step, ...]:
        """The steps of one stretch after a reset."""
        model = self.model().step if isinstance(self.model, type) else self.model
        return tuple(self._step(model, values) for values in inputs)

    def expect(self, outputs: Mapping[str, int | None], inputs: int = 0) -> Step:
        known = {name: value for name, value in outputs.items() if value is not None}
        for name, value in known.items():
            if not isinstance(value, Integral):
                raise HarnessError(
                    f"The Python model gave {name}={value!r}. It must be a whole number."
                )
        known = {name: int(value) for name, value in known.items()}
        return Step(inputs, self.outputs.pack(known), self.outputs.mask(*known))

    def _step(self, model: Callable[..., Any], values: Values) -> Step:
        try:
            result = model(**values)
        except Exception as error:
            raise HarnessError(f"The Python model raised {error!r} for {values}.") from error
        if not isinstance(result, Mapping) and len(self.data_outputs) == 1:
            result = {self.data_outputs[0]: result}
        if not isinstance(result, Mapping) or result.keys() != set(self.data_outputs):
            raise HarnessError(
                f"The Python model returned {result!r} for {values}. "
                f"It must return a dict with the keys {', '.join(self.data_outputs)}."
            )
        return self.expect(result, self.inputs.pack(values))
