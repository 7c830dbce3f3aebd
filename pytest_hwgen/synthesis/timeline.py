"""Reads a `Recording` into arrays, and finds its first reset and its workload."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.core.trace import Recording

UNKNOWN = 2

_LEVELS = bytes(byte - ord("0") if byte in b"01" else UNKNOWN for byte in range(256))

Steps = NDArray[np.int64]


@dataclass(frozen=True)
class Timeline:
    recording: Recording
    times_ps: Steps
    """The time of each step."""
    changes: dict[str, tuple[Steps, NDArray[np.uint8]]]
    """For each port, the steps at which it changed, and for each its bits, lowest first."""

    @classmethod
    def of(cls, recording: Recording) -> Self:
        times: list[int] = []
        lines: list[tuple[list[int], list[bytes]]] = [([], []) for _ in recording.ports]
        for line in zlib.decompress(recording.changes).splitlines():
            index, _, bits = line.partition(b" ")
            if bits:
                steps, values = lines[int(index)]
                steps.append(len(times))
                values.append(bits)
            else:
                times.append(int(index[1:]))
        changes = {}
        for name, (steps, values) in zip(recording.ports, lines, strict=True):
            levels = np.frombuffer(b"".join(values).translate(_LEVELS), np.uint8)
            at = np.array(steps, np.int64) - (name in recording.reads)  # outputs follow their step
            # Of several changes in one step, the last holds.
            last = (np.diff(at, append=len(times) + 1) > 0) & (at < len(times))
            changes[name] = at[last], levels.reshape(len(steps), -1)[last, ::-1]
        return cls(recording, np.array(times, np.int64), changes)

    @property
    def settled(self) -> Steps:
        """The last step of each moment."""
        return np.flatnonzero(np.diff(self.times_ps, append=-1))

    @property
    def out_of_reset(self) -> int:
        """The step that ends the first reset, with any others that overlap it, or else 0."""
        spans = []
        for name in self.recording.resets:
            steps, bits = self.changes[name]
            lengths = np.diff(steps, append=len(self.times_ps))
            idle = bits[:, 0] == np.bincount(bits[:, 0], lengths, 2)[:2].argmax()  # its usual level
            active = np.flatnonzero(~idle & (bits[:, 0] != UNKNOWN))
            if len(active) and idle[active[0] :].any():
                spans.append((steps[active[0]], steps[active[0] + idle[active[0] :].argmax()]))
        end = 0
        for start, release in sorted(spans):
            if start <= end or not end:
                end = max(end, int(release))
        return end

    @property
    def in_workload(self) -> NDArray[np.bool_]:
        """For each step, whether it is measured."""
        inside = np.zeros(len(self.times_ps), np.bool_)
        for start, end in self.recording.workloads or [(self.out_of_reset + 1, len(inside))]:
            inside[start:end] = True
        return inside

    @property
    def cycles(self) -> int:
        """The workload's cycles of the fastest clock or, without a clock, its input vectors."""
        inside, counts = self.in_workload, []
        for name in self.recording.clocks:
            steps, bits = self.changes[name]
            rises = np.diff((bits == 1).astype(np.int8), axis=0, prepend=0) > 0
            counts += rises[inside[steps]].sum(axis=0).tolist()
        return max(counts, default=int(inside[self.settled].sum()))

    @property
    def interval(self) -> float:
        """The workload's cycles for each result."""
        return self.cycles / self.recording.results if self.recording.clocks else 1.0
