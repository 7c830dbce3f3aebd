"""Inputs that are known to be allowed, because the bench's own generators made them."""

from dataclasses import dataclass
from itertools import accumulate, islice

import numpy as np

from pytest_hwgen.benches.base import ModelBench, problems_own_code
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.stream import FIRST_OFFER, Stream
from pytest_hwgen.benches.wiring import HANDSHAKE_INPUTS
from pytest_hwgen.search.stepper import Words, limb_count, to_limbs

_Row = tuple[int, int]
"""A word of the input bus, and a mask of the bits in it that the generator left to chance."""

_TRACKS = 12
_TRACK_ROWS = 700
_LONG_TRACK_ROWS = 70_100
_STALL_CYCLES = 320


@dataclass(frozen=True)
class Pool:
    """Tracks of input words. Each track may follow a reset."""

    width: int
    words: bytes
    drawn: bytes
    """For each word, the bits that the generator left to chance."""
    starts: list[int]
    """The first word of each track, and the end of the last."""
    clocked: bool
    handshake: bool
    ordered: bool
    """What is allowed depends on what came before, so tracks can't be spliced freely."""
    closed: bool
    """The problem states no rules, so only `drawn` bits may change."""

    def limbs(self, data: bytes) -> Words:
        return np.frombuffer(data, np.uint64).reshape(limb_count(self.width), -1)


def is_ordered(bench: ModelBench) -> bool:
    if bench.states_its_rules:
        return hasattr(bench.python, "allows")
    return bench.has_state or isinstance(bench, Clocked)


def gather(bench: ModelBench, builder: ScriptBuilder, script: Script, *, long: bool) -> Pool:
    """The script's inputs, and more from the generator: with `long`, enough for the long run."""
    inputs, source, ordered = builder.inputs, builder.source, is_ordered(bench)
    closed, everything = not bench.states_its_rules, inputs.mask(*source.bus.names)

    def track(rows: int) -> list[_Row]:
        with problems_own_code():
            if builder.redraws:
                steps = builder.steps(islice(bench.testing_inputs(source), rows))
                return [(step.inputs, 0) for step in steps]
            return [
                (inputs.pack(values), everything ^ inputs.mask(*source.given) if closed else 0)
                for values in islice(bench.testing_inputs(source), rows)
            ]

    tracks = [track(_TRACK_ROWS) for _ in range(_TRACKS)]
    if long and (ordered or closed):
        pace = bench.max_latency + 1 if isinstance(bench, Stream) and ordered else 1
        tracks.insert(0, track(_LONG_TRACK_ROWS // pace + 1))
    tracks += [
        [(step.inputs, 0) for step in steps] for steps in script.sequences if len(steps) > 40
    ]
    if isinstance(bench, Stream):
        tracks = [_offered(rows, bench, builder, ordered) for rows in tracks]
    words, drawn = (
        to_limbs((row[column] for rows in tracks for row in rows), inputs.width).tobytes()
        for column in (0, 1)
    )
    starts = [0, *accumulate(map(len, tracks))]
    handshake = isinstance(bench, Stream)
    return Pool(inputs.width, words, drawn, starts, script.clocked, handshake, ordered, closed)


def _offered(rows: list[_Row], bench: Stream, builder: ScriptBuilder, ordered: bool) -> list[_Row]:
    """The rows with their handshake bits.

    A row that comes while the design is busy is skipped. Where order matters, each is therefore
    followed by enough idle cycles for the slowest design, and now and then by a long stall.
    """
    valid, ready = map(builder.inputs.mask, HANDSHAKE_INPUTS)
    if not ordered:
        return [(word | valid | ready, drawn | valid | ready) for word, drawn in rows]
    data = builder.inputs.mask(*builder.source.bus.names)
    paced = [(rows[0][0] | ready, data)] * FIRST_OFFER
    for word, drawn in rows:
        paced.append((word | valid | ready, drawn))
        if builder.source.rng.random() < 0.01:
            paced += [(word, data)] * _STALL_CYCLES + [(word | ready, data)] * 4 * bench.max_latency
        paced += [(word | ready, data)] * bench.max_latency
    return paced
