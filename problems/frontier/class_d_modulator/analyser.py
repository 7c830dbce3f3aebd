"""Measures the bridge node, and holds it to the limits on signal quality."""

from collections import defaultdict

import numpy as np
from domain import fail
from plan import CLOCK_HZ
from scenarios import LOUD, WINDOW
from switching import HIGH

BAND_HZ, IDLE_TONE_HZ = 19_500, 12_000
NOISE_DB = {"quiet": -111, "medium": -108, "long dead time": -100, "loud": -95, "recovery": -85}
IDLE_TONE_DB = -117
FLATNESS_DB, MOST_OFFSET, LONGEST_DELAY, MOST_PULSES = 0.15, 0.001, 72, 512
SPAN, TRACKING, MOST_SHORTFALL = 512, 0.01, 0.3


def _hann(length):
    return np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2


def _decibels(power):
    return 10 * np.log10(2 * power + 1e-30)


def at_most(rule, what, value, limit):
    if not value <= limit:
        fail(f"{rule}: {what} is {value:.5g}, and the limit is {limit}")


def _fit(cycles, values, hertz, weights):
    """Returns the constant, the tone's complex amplitude, and what they leave."""
    angles = 2 * np.pi * hertz / CLOCK_HZ * cycles
    terms = np.array([np.ones(len(cycles)), np.cos(angles), np.sin(angles)][: 3 if hertz else 1])
    found = np.linalg.solve((terms * weights) @ terms.T, (terms * weights) @ values)
    return found[0], complex(found[1], -found[2]) if hertz else 0, values - found @ terms


def _check_window(window, node, gates, expected):
    """Returns the power of the noise and distortion."""
    cycles, weights = window.start + np.arange(window.length), _hann(window.length)
    constant, tone, rest = _fit(cycles, node[cycles], window.hertz, weights**2)
    inside = (expected.instants >= cycles[0]) & (expected.instants <= cycles[-1])
    values = np.array(expected.values)[inside]
    true_constant, true_tone, _ = _fit(expected.instants[inside], values, window.hertz, 1)
    bins = abs(np.fft.rfft(rest * weights)[: BAND_HZ * window.length // CLOCK_HZ + 1]) ** 2
    bins[1:] *= 2
    bins /= window.length * np.sum(weights**2)

    name = f"in a {window.kind} window at {window.hertz:.0f} Hz"
    offset = abs(constant - true_constant) - 0.02 * abs(true_constant)
    at_most("Offset", f"the error beyond 2% {name}", offset, MOST_OFFSET)
    if window.length == WINDOW:
        pulses = np.sum((gates[cycles] == HIGH) & (gates[cycles - 1] != HIGH))
        at_most("Switching rate", f"the number of pulses {name}", pulses, MOST_PULSES)
    if window.hertz:
        response = tone / true_tone
        error = abs(20 * np.log10(abs(response) + 1e-30))
        at_most("Flatness", f"the gain's error in dB {name}", error, FLATNESS_DB)
        delay = -np.angle(response) % (2 * np.pi) / (2 * np.pi) * CLOCK_HZ / window.hertz
        at_most("Delay", f"the delay in cycles {name}", delay, LONGEST_DELAY)
    if window.kind == "quiet":
        largest = _decibels(bins[: IDLE_TONE_HZ * window.length // CLOCK_HZ + 1].max())
        at_most("Idle tones", f"the largest bin in dB {name}", largest, IDLE_TONE_DB)
    return bins.sum()


def _throughout(condition):
    """For each span, whether the condition holds in it and in the SPAN cycles before it."""
    misses = np.cumsum(np.concatenate([[0], np.ones(SPAN), ~condition]))
    return misses[2 * SPAN :] == misses[: -2 * SPAN]


def _check_tracking(node, expected):
    weights, signal = _hann(SPAN) / (SPAN / 2), expected.signal
    means = np.convolve(node, weights, "valid")
    wanted = np.convolve(np.concatenate([np.zeros(LONGEST_DELAY), signal]), weights, "valid")
    normal = _throughout(expected.running & (abs(signal) <= 0.5))
    error = min(
        abs(means - wanted[shift : shift + len(means)])[normal].max(initial=0)
        for shift in range(LONGEST_DELAY + 1)
    )
    at_most("Tracking", "the largest error of a mean", error, TRACKING)
    for sign in (-1, 1):
        least = (sign * means)[_throughout(sign * signal > LOUD)].min(initial=1)
        at_most("Overload", "the distance of a mean from the rail", 1 - least, MOST_SHORTFALL)


def check_signal(plan, node, gates, expected):
    if plan.tracked:
        _check_tracking(node, expected)
    powers = defaultdict(list)
    for window in plan.windows:
        powers[window.kind].append(_check_window(window, node, gates, expected))
    for kind, found in powers.items():
        what = f"the level in dB over the {kind} windows"
        at_most("Noise and distortion", what, _decibels(np.mean(found)), NOISE_DB[kind])
