"""Checks `paused` against the pause timer."""

import math
from dataclasses import dataclass

from domain import fail


@dataclass
class Pause:
    """An obeyed frame, and the edges of `tx_clk` between which it takes effect."""

    quanta: int
    soonest: int
    latest: float = math.inf


class PauseTimer:
    """The design chooses when each frame takes effect, so this follows every possible choice."""

    def __init__(self, domain):
        self._domain, self._pauses = domain, []
        self._states = {(0, 0)}  # each is the timer, and how many frames have taken effect

    @property
    def settled(self):
        return all(done == len(self._pauses) for _, done in self._states)

    def obey(self, quanta):
        """Call it at the edge of `rx_clk` that brings the frame's end."""
        self._pauses.append(Pause(quanta, self._domain.now + 3))
        return self._pauses[-1]

    def set_deadline(self, pause):
        """Call it 4 edges of `rx_clk` later."""
        pause.latest = self._domain.now + 6

    def step(self, paused, data_on_line):
        possible = {state for before in self._states for state in self._choices(*before)}
        self._states = {
            (timer - (paused and not data_on_line), done)
            for timer, done in possible
            if (timer > 0) == paused
        }
        if not self._states:
            timers = " or ".join(map(str, sorted({timer for timer, _ in possible})))
            history = "No pause frame is to be obeyed yet"
            if self._pauses:
                last = self._pauses[-1]
                history = (
                    f"The last pause frame to obey has {last.quanta} quanta, and ended "
                    f"{self._domain.now - last.soonest + 3} edges of `tx_clk` ago"
                )
            fail(f"`paused` is {paused}, but the pause timer must be {timers}. {history}")

    def _choices(self, timer, done):
        for pause in self._pauses[done:]:
            if self._domain.now < pause.soonest:
                break
            if self._domain.now < pause.latest:
                yield timer, done
            timer, done = 8 * pause.quanta, done + 1
        yield timer, done
