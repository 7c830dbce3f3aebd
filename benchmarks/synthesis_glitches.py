"""Compares the toggles that power is made from with Icarus's, at the same cell delays.

The netlists are the tests' small designs, with every kind of clocking, and built-in baselines:

python benchmarks/synthesis_glitches.py
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import icarus_delays
import opensta
from small_designs import CLOCKED, COMBINATIONAL

from pytest_hwgen.synthesis import load_library
from pytest_hwgen.synthesis.power import power_model, toggles, waveforms
from pytest_hwgen.synthesis.timing import signals

BASELINES = ("divider", "square_root", "half_multiplier", "crc32_stream", "packet_fifo", "alu")
CYCLES = 150
ROOT = Path(__file__).parents[1]


def main():
    library, sources = load_library(), COMBINATIONAL | CLOCKED
    for name in BASELINES:
        sources[name] = next(ROOT.glob(f"problems/*/{name}/baseline.sv")).read_text()
    print(
        f"{'toggles':20}{'cells':>6}{'settled':>9}{'ours':>9}{'Icarus':>9}{'total':>8}{'by net':>8}"
    )
    for name, source in sources.items():
        mapped = opensta.mapped(source, library)
        netlist = mapped.netlists(library)[0]
        activity = replace(mapped.activity, steps=[mapped.activity.steps[0][: 2 * CYCLES]])
        model = power_model(netlist, library, signals(netlist, library), activity)
        ours = dict(zip(model.netlist.nets, toggles(model).sum(axis=1), strict=True))
        with tempfile.TemporaryDirectory() as folder:
            theirs = icarus_delays.count(netlist, library, activity, Path(folder))
        waves, total = waveforms(netlist, activity), sum(theirs.values())
        settled = sum(((waves[n] ^ waves[n] << 1) & activity.window).bit_count() for n in theirs)
        by_net = sum(abs(ours[net] - count) for net, count in theirs.items()) / total
        print(
            f"{name:20}{len(list(netlist.instances)):6}{settled:9}{sum(ours.values()):9.0f}"
            f"{total:9}{sum(ours.values()) / total - 1:+8.1%}{by_net:8.1%}"
        )


if __name__ == "__main__":
    main()
