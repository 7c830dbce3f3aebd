"""Runs the Python model on inputs, to make a script's steps."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.script import Step
from pytest_hwgen.benches.stimulus import Source, Values
from pytest_hwgen.core.errors import HarnessError


class PartlyKnown(NamedTuple):
    """An output of which only some bits are checked."""

    value: int
    checked: int


@dataclass(frozen=True)
class ScriptBuilder:
    model: Callable[..., Any]
    source: Source
    inputs: Bus
    outputs: Bus
    data_outputs: list[str]
    redraws: bool = False
    """The stimulus knows nothing of the model's `allows`, so what that rejects is drawn anew."""

    def steps(self, inputs: Iterable[Values]) -> tuple[Step, ...]:
        """The steps of one stretch after a reset."""
        step = self._after_reset(self.redraws)
        return tuple(map(step, inputs))

    def allowed_steps(self, words: Iterable[int]) -> Iterator[Step | None]:
        """The steps for inputs that a search proposes, with None for each that is not allowed.

        An input on which the model raises is not allowed. A model with state stops at the first.
        """
        step = self._after_reset(redraws=False)
        for word in words:
            values = self.source.bus_values(self.inputs, word)
            try:
                result = step(values) if self.source.allows(values) else None
            except Exception:
                result = None
            yield result
            if result is None and isinstance(self.model, type):
                return

    def expect(self, outputs: Mapping[str, object], inputs: int = 0) -> Step:
        values, checked = {}, {}
        for name, value in outputs.items():
            if isinstance(value, int | Integral):
                values[name], checked[name] = int(value), -1
            elif isinstance(value, PartlyKnown):
                values[name], checked[name] = value
            elif value is not None:
                raise HarnessError(
                    f"The Python model gave {name}={value!r}. It must be a whole number."
                )
        return Step(inputs, self.outputs.pack(values), self.outputs.pack(checked))

    def _after_reset(self, redraws: bool) -> Callable[[Values], Step]:
        instance = self.model() if isinstance(self.model, type) else None
        model = self.model if instance is None else instance.step
        allows, names = getattr(instance, "allows", None), set(self.data_outputs)

        def step(values: Values) -> Step:
            if allows and not allows(**values):
                if not redraws:
                    raise HarnessError(
                        f"The stimulus gives {values}, which `allows` rejects there."
                    )
                values = self.source.redraw(values, allows)
            try:
                result = model(**values)
            except Exception as error:
                raise HarnessError(f"The Python model raised {error!r} for {values}.") from error
            if not isinstance(result, Mapping) and len(names) == 1:
                result = {self.data_outputs[0]: result}
            if not isinstance(result, Mapping) or result.keys() != names:
                raise HarnessError(
                    f"The Python model returned {result!r} for {values}. "
                    f"It must return a dict with the keys {', '.join(self.data_outputs)}."
                )
            return self.expect(result, self.inputs.pack(values))

        return step
