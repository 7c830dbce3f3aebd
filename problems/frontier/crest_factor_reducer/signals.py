"""The stimulus: carrier layouts, OFDM bursts, and samples that test the exact rules."""

import cmath
import math
import random
from typing import NamedTuple

import numpy as np

SYMBOL, LIVE_LENGTH, RAMP, TRAILING_ZEROS = 1024, 320, 32, 56
BACK_OFF, NOISE, HIGHEST_PEAK = 1.8, 0.002, 1.65


class Layout(NamedTuple):
    """Band edges, in 1/1024 of the sample rate. `gap` is None with one carrier."""

    lowest: int
    highest: int
    gap: int | None
    adjacent: int


LAYOUTS = {1: Layout(1, 128, None, 160), 2: Layout(64, 160, 32, 192), 3: Layout(112, 184, 80, 216)}


def _model_data(count):
    state = 2
    for _ in range(count):
        state = (25173 * state + 13849) % 65536
        yield state >> 14


def burst(layout, threshold, live):
    """The test model or live traffic, with its trailing zeros."""
    upper = np.arange(LAYOUTS[layout].lowest, LAYOUTS[layout].highest + 1)
    k = np.concatenate([-upper[::-1], upper])
    length = LIVE_LENGTH if live else SYMBOL
    m = np.arange(length)
    ramp = np.minimum(1, np.minimum(m + 1, length - m) / RAMP)
    while True:
        data = np.array([random.randrange(4) for _ in k] if live else list(_model_data(len(k))))
        turns = random.random() + data / 4 - k * random.randrange(8) / SYMBOL
        spectrum = np.zeros(SYMBOL, complex)
        spectrum[k] = np.exp(1j * math.tau * turns) / (BACK_OFF * math.sqrt(len(k)))
        noise = [complex(random.uniform(-NOISE, NOISE), random.uniform(-NOISE, NOISE)) for _ in m]
        samples = np.round(threshold * ramp * (SYMBOL * np.fft.ifft(spectrum)[:length] + noise))
        if max(abs(samples)) <= HIGHEST_PEAK * threshold:
            return samples.tolist() + [0j] * TRAILING_ZEROS


def quiet(threshold, count):
    """White samples that are not loud. Most lie on the threshold's circle, or just within it."""
    samples = []
    for _ in range(count):
        scale = random.choice((1, 1, 1, random.random()))
        point = cmath.rect(threshold * scale, random.uniform(0, math.tau))
        on_axis = threshold * random.choice((1, 1j, -1, -1j))
        inside = complex(int(point.real), int(point.imag))
        samples.append(complex(on_axis) if random.random() < 0.05 else inside)
    return samples


def white(count, bits=16):
    most = 1 << bits - 1
    return [complex(*(random.randrange(-most, most) for _ in "IQ")) for _ in range(count)]
