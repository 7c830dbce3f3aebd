"""The transmitter and the channel, in floating point, as the specification gives them."""

import random
from dataclasses import dataclass

import numpy as np

PREAMBLE = 0x42174CE5DC1BBB58
QPSK, QAM16, QAM64 = MODES = range(3)
POWER = (32, 40, 42)
LEVELS = ([4, -4], [2, 6, -2, -6], [1, 3, 7, 5, -1, -3, -7, -5])
OVERHEAD = 64 + 12  # symbols before the payload
PHASE_STEP = 0.005  # for each sample
CLEAN_DB = 36
RANGES = {
    "octaves": (3, 5),  # the level is 2 to this power
    "fade": (-2e-4, 2e-4),
    "drift": (-1e-3, 1e-3),
    "offset": (-0.008, 0.008),
    "phase": (0, 2 * np.pi),
    "fraction": (0, 0.5),  # of a symbol, added to the lead-in
    "echo": (0, 0.6),
    "echo_phase": (0, 2 * np.pi),
    "doppler": (-1e-4, 1e-4),
    "echo_delay": (1, 2),
    "dc_i": (-1, 1),
    "dc_q": (-1, 1),
}


@dataclass(frozen=True)
class Burst:
    mode: int
    station: int
    payload: bytes
    centres: list
    """For each byte, the number of the last sample at or before the centre of its last symbol."""

    @property
    def user(self):
        return self.mode << 2 | self.station


def spread(count):
    """Channels whose values fall one in each of `count` equal parts of every range."""
    columns = [
        [low + (high - low) * (n + random.random()) / count for n in _shuffled(count)]
        for low, high in RANGES.values()
    ]
    return [dict(zip(RANGES, row, strict=True)) for row in zip(*columns, strict=True)]


def corners(count):
    """Channels at the ends of the ranges, each end as often as the other."""
    channels = spread(count)
    for name in ("octaves", "fade", "drift", "offset", "doppler", "dc_i", "dc_q"):
        for channel, n in zip(channels, _shuffled(count), strict=True):
            channel[name] = RANGES[name][n % 2]
    return [channel | {"echo": RANGES["echo"][1]} for channel in channels]


def mild():
    """A channel with a weak echo and a small DC offset."""
    (channel,) = spread(1)
    return channel | {
        name: channel[name] / by for name, by in (("echo", 8), ("dc_i", 4), ("dc_q", 4))
    }


def _shuffled(count):
    return random.sample(range(count), count)


def pulse(t):
    t = np.where((abs(t) < 1e-7) | (abs(abs(t) - 0.5) < 1e-7), t + 1e-6, t)
    top = np.sin(np.pi * t / 2) + 2 * t * np.cos(3 * np.pi * t / 2)
    return np.where(abs(t) < 4, top / (np.pi * t * (1 - 4 * t * t)), 0)


def shaped(symbols, t):
    near = np.floor(t).astype(int)[:, None] + np.arange(-3, 5)
    sent = np.where((near >= 0) & (near < len(symbols)), symbols.take(near, mode="clip"), 0)
    return (sent * pulse(t[:, None] - near)).sum(axis=1)


def antipodal(value, bits):
    return np.array([-6 - 6j if bit == "1" else 6 + 6j for bit in f"{value:0{bits}b}"])


def modulated(mode, payload):
    bits = np.unpackbits(np.frombuffer(payload, np.uint8))
    bits = np.concatenate([bits, np.zeros(-len(bits) % (2 * mode + 2), np.uint8)])
    levels = np.take(LEVELS[mode], bits.reshape(-1, mode + 1) @ 2 ** np.arange(mode, -1, -1))
    return levels[::2] + 1j * levels[1::2]


class Air:
    """A run of slots. `words` holds their samples, and `bursts` what a receiver should find."""

    def __init__(self):
        self.words, self.bursts = [], []
        self._rng = np.random.default_rng(random.getrandbits(64))

    def send(self, mode, length, channel, snr_db, lead=None):
        station, payload = random.getrandbits(2), random.randbytes(length)
        header = antipodal(mode << 10 | station << 8 | length - 1, 12)
        symbols = np.concatenate([antipodal(PREAMBLE, 64), header, modulated(mode, payload)])
        start = len(self.words)
        t = self._slot(symbols, channel, POWER[mode] / 10 ** (snr_db / 10), lead)
        ends = OVERHEAD + (8 * np.arange(length) + 7) // (2 * mode + 2)
        centres = start + np.searchsorted(t, ends, side="right") - 1
        self.bursts.append(Burst(mode, station, payload, centres.tolist()))

    def send_foreign(self, mode, length, channel, snr_db, lead=None):
        symbols = modulated(mode, random.randbytes(length))
        self._slot(symbols, channel, POWER[mode] / 10 ** (snr_db / 10), lead)

    def close(self):
        """A last slot, whose samples push the last burst through the receiver."""
        self.send_foreign(QPSK, 4, mild(), CLEAN_DB)

    def _slot(self, symbols, channel, n0, lead):
        lead = (lead or random.randint(4, 24)) + channel["fraction"]
        interval = (1 + channel["drift"]) / 2
        t = np.arange(-lead, len(symbols) + 5, interval)
        echo = channel["echo"] * np.exp(
            1j * (channel["echo_phase"] + 2 * np.pi * channel["doppler"] * t)
        )
        signal = shaped(symbols, t) + echo * shaped(symbols, t - channel["echo_delay"])
        walk = np.cumsum(self._rng.normal(0, PHASE_STEP, len(t)))
        angle = channel["phase"] + 2 * np.pi * channel["offset"] * t + walk
        noise = self._rng.normal(0, np.sqrt(n0), (len(t), 2)) @ [1, 1j]
        signal *= np.exp(channel["fade"] * t + 1j * angle)
        sample = 2 ** channel["octaves"] * (signal + channel["dc_i"] + 1j * channel["dc_q"] + noise)
        i, q = (np.clip(np.rint(x), -512, 511).astype(int) for x in (sample.real, sample.imag))
        self.words += ((q & 0x3FF) << 10 | i & 0x3FF).tolist()
        return t
