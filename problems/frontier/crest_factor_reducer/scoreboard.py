"""The exact rules: order, frame markers, bypass, transparency and the registers."""

import math

from domain import fail

LAYOUT, THRESHOLD, CHANGED, HEADROOM = 0, 4, 8, 12
NAMES = {LAYOUT: "LAYOUT", THRESHOLD: "THRESHOLD", CHANGED: "CHANGED", HEADROOM: "HEADROOM"}
WRITABLE_BITS = {LAYOUT: 0x3, THRESHOLD: 0x3FFF, CHANGED: 0, HEADROOM: 0}
LOOKAHEAD, MEMORY = 2, 288


class Scoreboard:
    """All that the design has taken and given since a reset."""

    def __init__(self):
        self.registers = {LAYOUT: 0, THRESHOLD: 12_000, CHANGED: 0, HEADROOM: 0}
        self.inputs, self.outputs = [], []
        self._lasts, self._exact_rules, self._last_loud = [], [], -math.inf

    @property
    def due(self):
        return max(len(self.inputs) - LOOKAHEAD, 0) - len(self.outputs)

    def write(self, address, value):
        if address in self.registers:
            self.registers[address] = value & WRITABLE_BITS[address]

    def take(self, sample, last):
        if sample.real**2 + sample.imag**2 > self.registers[THRESHOLD] ** 2:
            self._last_loud = len(self.inputs)
        if (n := len(self.inputs) - LOOKAHEAD) >= 0:
            rule = "Transparency" if self._last_loud < n - MEMORY else None
            self._exact_rules.append(rule if self.registers[LAYOUT] else "Bypass")
        self.inputs.append(sample)
        self._lasts.append(last)

    def give(self, sample, last):
        n = len(self.outputs)
        if last != self._lasts[n]:
            fail(f"Streams: y({n}) has `tlast` {last}, but x({n}) had {self._lasts[n]}")
        if sample != self.inputs[n]:
            if rule := self._exact_rules[n]:
                fail(
                    f"{rule}: y({n}) is {sample}, but it must equal x({n}) = {self.inputs[n]}, "
                    f"with T = {self.registers[THRESHOLD]}"
                )
            self.registers[CHANGED] = min(self.registers[CHANGED] + 1, 255)
        largest = int(max(abs(sample.real), abs(sample.imag)))
        self.registers[HEADROOM] = max(self.registers[HEADROOM], largest)
        self.outputs.append(sample)
