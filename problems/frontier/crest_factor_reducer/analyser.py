"""Measures the peak, the EVM and the leakage of one burst."""

from typing import NamedTuple

import numpy as np
from domain import fail
from signals import LAYOUTS, SYMBOL

BINS = 2048


class Limits(NamedTuple):
    """Upper limits, in dB."""

    peak: float
    evm: float
    adjacent: float
    gap: float | None


MODEL_LIMITS = {
    1: Limits(0.55, -18.4, -58.6, None),
    2: Limits(0.8, -18.6, -51.5, -50.3),
    3: Limits(0.7, -18.1, -52.1, -46.1),
}
LIVE_LIMITS = Limits(2.2, -10, -38, -31)


def _measure(layout, threshold, x, y, limits):
    """Yields each figure's name, its ratio of powers, and its limit."""
    f = np.fft.fftfreq(BINS, 1 / SYMBOL)
    signal, error = (abs(np.fft.fft(samples, BINS)) ** 2 for samples in (x, y - x))
    sides = {"lower": f < 0, "upper": f > 0}
    outside = abs(f) >= layout.adjacent
    if layout.gap is None:
        channels = {"only": ~outside}
    else:
        channels = {name: side & ~outside & (abs(f) > layout.gap) for name, side in sides.items()}
    carrier = np.mean([signal[channel].sum() for channel in channels.values()])
    yield "the peak", (max(abs(y)) / threshold) ** 2, limits.peak
    for name, channel in channels.items():
        evm = error[channel].sum() / signal[channel].sum()
        yield f"the {name} carrier's EVM", evm, limits.evm
    for name, side in sides.items():
        yield f"the {name} adjacent leakage", error[side & outside].sum() / carrier, limits.adjacent
    if layout.gap is not None:
        yield "the gap's leakage", error[abs(f) <= layout.gap].sum() / carrier, limits.gap


def check_burst(layout, threshold, live, inputs, outputs):
    limits = LIVE_LIMITS if live else MODEL_LIMITS[layout]
    x, y = np.array(inputs[: len(outputs)]), np.array(outputs)
    missed, met = [], []
    for name, ratio, limit in _measure(LAYOUTS[layout], threshold, x, y, limits):
        level = 10 * np.log10(max(ratio, 1e-15))
        (missed if level > limit else met).append(f"{name} is {level:.2f} dB (limit {limit})")
    if missed:
        kind = "live traffic" if live else "the test model"
        fail(
            f"Signal quality: for {kind} in layout {layout} with T = {threshold}, "
            f"{', '.join(missed)}. Within their limits: {', '.join(met) or 'none'}"
        )
