"""Plays a script to every lane. It runs inside the simulator, on cocotb's interface to that.

It needs none of cocotb's scheduler and test runner, whose import, with pytest's, would take longer
than most simulations.
"""

import gc
import importlib
import importlib.util
import itertools
import pickle
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pytest_hwgen.benches.script import Play
from pytest_hwgen.simulation import lanes

_VALUE = str.maketrans("XZxz", "0000")
_UNKNOWN = str.maketrans("01XZxz", "001111")
_NO_DELAY = 3  # how cocotb sets an `Immediate` value

_request: lanes.BatchRequest = pickle.loads(Path(lanes.REQUEST_FILE).read_bytes())
_started_cpu_s = time.process_time()
# A batch never gets more than each of its designs would get alone, so it passes none that would
# fail alone. It gives up early on a stall, since its designs are then tried apart anyway.
_stall_cpu_s = lanes.START_CPU_S / (1 if _request.lanes == 1 else 8)


class _LanePlayer(NamedTuple):
    play: Play
    lane: lanes.Lane
    inputs_at: int
    outputs_at: int


def _renew_watchdog(cycle: int) -> None:
    """SIGPROF ends the process, which is the only way out of a zero-delay loop."""
    left = lanes.START_CPU_S + cycle * lanes.CYCLE_CPU_S - (time.process_time() - _started_cpu_s)
    signal.setitimer(signal.ITIMER_PROF, max(min(left, _stall_cpu_s), 1e-3))


def start() -> None:
    """cocotb calls this before the simulation's first step, as PYGPI_USERS names it."""
    _renew_watchdog(0)  # before any `initial` block runs
    package = importlib.util.find_spec("cocotb")
    assert package
    sys.modules["cocotb"] = importlib.util.module_from_spec(package)  # without running __init__.py
    simulator = importlib.import_module("cocotb.simulator")
    waits = _play(simulator.get_root_handle(lanes.TOP))
    gc.freeze()

    def resume() -> None:
        if steps := next(waits, 0):
            simulator.register_timed_callback(steps, resume)
        else:
            simulator.stop_simulator()

    resume()


def _play(top: Any) -> Iterator[int]:
    """Yields each time to wait, in steps of the simulator."""
    script, record = _request.script, _request.record
    in_width, out_width = script.inputs.width + 1, script.outputs.width
    live, out_mask = 1 << script.inputs.width, (1 << out_width) - 1
    results = [lanes.Lane() for _ in range(_request.lanes)]
    players = [
        _LanePlayer(script.play(lane.read), lane, number * in_width, number * out_width)
        for number, lane in enumerate(results)
    ]
    words = sum((next(player.play) | live) << player.inputs_at for player in players)
    parked = 0  # the last inputs of the lanes that are done, with their clocks stopped
    drive = top.get_handle_by_name("drive").set_signal_val_binstr
    seen = top.get_handle_by_name("seen").get_signal_val_binstr
    binary = f"0{_request.lanes * in_width}b"

    yield lanes.PERIOD - 1  # between the harness's reading and its clock edge
    for cycle in itertools.count():
        if not players:
            break
        if cycle % 8 == 0:
            _renew_watchdog(cycle)
        drive(_NO_DELAY, format(words | parked, binary))
        yield lanes.PERIOD
        bits = seen()
        values, unknowns = int(bits.translate(_VALUE), 2), int(bits.translate(_UNKNOWN), 2)
        driven, words = words, 0
        for play, lane, inputs_at, outputs_at in players:
            value = values >> outputs_at & out_mask
            if record:
                lane.inputs.append(driven >> inputs_at & (live - 1))
                lane.outputs.append(value)
            try:
                words |= (play.send((value, unknowns >> outputs_at & out_mask)) | live) << inputs_at
            except StopIteration as end:
                lane.verdict = end.value
                parked |= driven & (live - 1) << inputs_at
                players = [player for player in players if player.lane is not lane]

    signal.setitimer(signal.ITIMER_PROF, 0)
    for lane in results:
        del lane.read[len(lane.inputs) :]  # only a recorded lane needs it
    Path(lanes.LANES_FILE).write_bytes(pickle.dumps(results))
