"""The stimulus: runs of input samples, and the tones in them. Times are in cycles of `m_clk`."""

import math
import random
from dataclasses import dataclass

import numpy as np

LOCK_SAMPLES, NOTICE_SAMPLES = 128, 48
SETTLE, WINDOW = 10, 48
MOST_DRIFT, MOST_SWING, RANDOM_JITTER = 2e-6, 3.0, 0.7
PASSBAND, LOW_BAND, STOPBAND = 0.3, 0.05, 0.7
FULL_SCALE = 32767


@dataclass(frozen=True)
class Tone:
    frequency: float
    """In cycles per slow period."""
    per_sample: float
    """In radians per input sample."""
    amplitude: float
    phase: float
    window: tuple[float, float]

    def __str__(self):
        return f"a tone of amplitude {self.amplitude:.0f} at {self.frequency:.3f} / S"


def _draw_tone(kind, ratio):
    """A frequency, an amplitude and a phase. `ratio` is the slow period over the input's."""
    if kind in ("even", "odd"):  # a constant
        return 0, 2 * random.randint(-8, 7) + (kind == "odd"), math.pi / 2
    if kind == "over":
        return ratio / 4, random.uniform(1.1, 1.4) * FULL_SCALE, math.pi / 4
    low, high = {
        "low": (0.02, LOW_BAND),
        "low edge": (0.047, LOW_BAND),
        "quiet": (0.02, PASSBAND),
        "middle": (LOW_BAND, 0.19),
        "high": (0.19, 0.29),
        "edge": (0.297, PASSBAND),
        "stop edge": (STOPBAND, STOPBAND + 0.003),
        "stop": (STOPBAND, 0.49 * ratio),
    }[kind]
    amplitude = random.uniform(40, 100) if kind == "quiet" else random.uniform(28000, FULL_SCALE)
    return random.uniform(low, high), amplitude, random.uniform(0, math.tau)


class Run:
    """Samples at one rate. The first tone is measured from the moment at which lock is due."""

    def __init__(self, start, period, tick_period, kinds, changed=False, drift=None, swing=None):
        """`changed` says that it follows a run without a pause. `swing` is the jitter's period."""
        self.period, self.tick_period, self.changed = period, tick_period, changed
        self.slow = max(period, tick_period)
        self.lock_due = LOCK_SAMPLES + changed * NOTICE_SAMPLES
        ratio = self.slow / period
        settle, window = math.ceil(SETTLE * ratio * 1.01), math.ceil(WINDOW * ratio * 1.01)
        count = self.lock_due + max(len(kinds) * (settle + window) - settle, 0) + 2
        drift = MOST_DRIFT * (random.choice((-1, 1)) if drift is None else drift)
        k = np.arange(count)
        self.instants = start + period * (k + drift * k * (k - 1) / 2)
        turns = k / (swing or random.uniform(4, 12)) + random.random()
        noise = [random.uniform(-RANDOM_JITTER, RANDOM_JITTER) for _ in k]
        self.due = self.instants + MOST_SWING * np.sin(math.tau * turns) + noise
        self.samples = np.array([random.randint(-32768, FULL_SCALE) for _ in k])
        self.tones = []
        for n, kind in enumerate(kinds):
            first = self.lock_due + n * (settle + window)
            frequency, amplitude, phase = _draw_tone(kind, ratio)
            opens = self.instants[first]
            span = (opens, opens + WINDOW * self.slow)
            tone = Tone(frequency, math.tau * frequency / ratio, amplitude, phase, span)
            played = k[first - settle :]
            self.samples[played] = np.round(amplitude * np.sin(tone.per_sample * played + phase))
            self.tones.append(tone)

    def __str__(self):
        return f"with T = {self.period:.3f} and P = {self.tick_period}"


class Plan:
    """All that happens from one reset to the next. Time 0 is an edge of both clocks."""

    def __init__(self, tick_period, s_period=None):
        self.tick_period, self.runs = tick_period, []
        self.s_period_ps = 2 * round(5000 * (s_period or random.uniform(0.7, 1.4)))
        self.first_tick = random.randint(13, 36)

    def add(self, period, kinds, pause=None, **options):
        """Adds a run: after the reset, after a pause, or else as a change of rate."""
        changed = bool(self.runs) and pause is None
        end = self.runs[-1].instants[-1] if self.runs else 20
        start = end + (period if changed else pause or random.uniform(0, 90))
        self.runs.append(Run(start, period, self.tick_period, kinds, changed, **options))
        return self

    @property
    def ticks(self):
        return np.arange(self.first_tick, int(self.runs[-1].instants[-1]), self.tick_period)

    @property
    def arrivals(self):
        """The number of the edge of `s_clk` that takes each sample, and the sample."""
        for run in self.runs:
            edges = np.ceil(run.due * 10_000 / self.s_period_ps).astype(int)
            yield from zip(edges.tolist(), run.samples.tolist(), strict=True)
