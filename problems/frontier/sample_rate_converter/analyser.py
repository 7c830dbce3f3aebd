"""Judges the outputs of one run against the ideal, continuous tones."""

import math

import numpy as np
from domain import fail
from plan import FULL_SCALE, LOW_BAND, NOTICE_SAMPLES, PASSBAND

FLATNESS_DB, NOISE_LSB = 0.1, 1
LOW_FLOOR_DB, FLOOR_DB, STOP_FLOOR_DB = 65, 51, 51.5
DELAY_PERIODS, DELAY_CYCLES = 1.6, 13
SPREAD_PERIODS, SPREAD_CYCLES = 0.125, 1.25
UNLOCKED_SAMPLES, SILENCE_CYCLES = 64, 128


def _rms(values):
    return math.sqrt(np.mean(np.square(values)))


def _limit(what, value, most, unit):
    if not value <= most:
        fail(f"{what} is {value:.3f} {unit}, but the limit is {most:.3f}")


def fit(tone, positions, outputs):
    """The best tone's gain, its lag in input samples modulo its period, and the RMS error.

    `positions` are the times of the ticks, counted in input samples.
    """
    angle = tone.per_sample * positions + tone.phase
    ramp = np.linspace(-1, 1, len(angle))
    usable = abs(outputs) < FULL_SCALE
    basis = np.column_stack([np.sin(angle), -np.cos(angle)])
    a, b = np.linalg.lstsq(basis[usable], outputs[usable], rcond=None)[0]
    guess = np.array([math.hypot(a, b), math.atan2(b, a), 0])
    for _ in range(6):  # Gauss-Newton
        size, lag, slope = guess
        sine, cosine = np.sin(angle - lag - slope * ramp), np.cos(angle - lag - slope * ramp)
        error = outputs - np.clip(size * sine, -FULL_SCALE - 1, FULL_SCALE)
        usable = abs(size * sine) < FULL_SCALE
        jacobian = np.column_stack([sine, -size * cosine, -size * cosine * ramp])
        guess += np.linalg.lstsq(jacobian[usable], error[usable], rcond=None)[0]
    return size / tone.amplitude, lag % math.tau / tone.per_sample, _rms(error)


def check_tones(run, ticks, outputs):
    lags = {}
    for tone in run.tones:
        inside = (ticks >= tone.window[0]) & (ticks < tone.window[1])
        level, what = tone.amplitude / math.sqrt(2), f"{run}, for {tone},"
        if tone.frequency == 0:
            if wrong := [word for word in outputs[inside] if word != tone.amplitude]:
                fail(f"Resolution: {run}, the constant {tone.amplitude} became {wrong[0]:.0f}")
            continue
        if tone.frequency > PASSBAND:
            most = level * 10 ** (-STOP_FLOOR_DB / 20) + NOISE_LSB
            _limit(f"Aliasing: {what} the output", _rms(outputs[inside]), most, "LSB RMS")
            continue
        positions = np.interp(ticks[inside], run.instants, np.arange(len(run.instants)))
        gain, lag, error = fit(tone, positions, outputs[inside])
        floor = LOW_FLOOR_DB if tone.frequency <= LOW_BAND else FLOOR_DB
        most = level * 10 ** (-floor / 20) + NOISE_LSB
        _limit(f"Distortion plus noise: {what} the error", error, most, "LSB RMS")
        if 16384 <= tone.amplitude <= FULL_SCALE:
            off = abs(20 * math.log10(max(gain, 1e-9)))
            _limit(f"Flatness: {what} the gain's error", off, FLATNESS_DB, "dB")
            lags[tone] = lag
    if lags:
        _check_delay(run, lags)


def _check_delay(run, lags):
    anchor = lags[min(lags, key=lambda tone: tone.frequency)]
    delays = [
        run.period * (anchor + math.remainder(lag - anchor, math.tau / tone.per_sample))
        for tone, lag in lags.items()
    ]
    most = DELAY_PERIODS * run.slow + DELAY_CYCLES
    _limit(f"Delay: {run}, the delay", max(delays), most, "cycles")
    most = SPREAD_PERIODS * run.slow + SPREAD_CYCLES
    _limit(f"Steady delay: {run}, its spread", max(delays) - min(delays), most, "cycles")


def lock_demands(plan):
    """For each tick, what `m_locked` must be and why, or None if it is free."""
    ticks = plan.ticks
    demands, previous_end = [None] * len(ticks), -math.inf

    def demand(start, end, value, when):
        for n in np.flatnonzero((ticks >= start) & (ticks <= end)):
            demands[n] = value, when

    for run in plan.runs:
        at = run.instants
        if run.changed:
            demand(at[NOTICE_SAMPLES], at[UNLOCKED_SAMPLES], 0, f"after a change to a run {run}")
        else:
            when = f"before sample {UNLOCKED_SAMPLES} of a run {run}"
            demand(previous_end + SILENCE_CYCLES, at[UNLOCKED_SAMPLES], 0, when)
        demand(at[run.lock_due], at[-1], 1, f"from sample {run.lock_due} of a run {run}")
        previous_end = at[-1]
    return demands
