"""The cocotb test that plays a script to every lane. It runs inside the simulator."""

import gc
import itertools
import pickle
import signal
import time
from pathlib import Path
from typing import Any, NamedTuple

import cocotb
from cocotb.handle import Immediate
from cocotb.triggers import Timer

from pytest_hwgen.benches.script import Play
from pytest_hwgen.simulation import lanes

_VALUE = str.maketrans("XZ", "00")
_UNKNOWN = str.maketrans("01XZ", "0011")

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


_renew_watchdog(0)  # before any `initial` block runs
gc.freeze()  # or every collection would go through all of cocotb and pytest again


@cocotb.test()
async def play(dut: Any) -> None:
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
    drive, seen, period = dut.drive, dut.seen, Timer(lanes.PERIOD, "step")

    await Timer(lanes.PERIOD - 1, "step")  # between the harness's reading and its clock edge
    for cycle in itertools.count():
        if not players:
            break
        if cycle % 8 == 0:
            _renew_watchdog(cycle)
        drive.value = Immediate(words | parked)
        await period
        bits = str(seen.value)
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
