"""What the search works out once for each problem, from its bench and its own designs."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.netlist.aig import Aig, Refused
from pytest_hwgen.search import rare
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.oracle import Oracles, teach
from pytest_hwgen.search.pool import Pool, gather
from pytest_hwgen.search.scenarios import Trigger
from pytest_hwgen.search.stepper import Stepper
from pytest_hwgen.search.transfers import as_function, per_transfer

_MAX_INPUT_BITS = 1280  # the stimulus of the long run then takes 700 MB


@dataclass(frozen=True)
class Guide:
    pool: Pool
    oracles: Oracles
    seed: int


def prepare(bench: ModelBench, builder: ScriptBuilder, script: Script, baseline: Aig) -> Guide:
    """Raises `Refused` if the baseline can't serve."""
    if bench.has_state and not script.clocked:
        raise Refused("the problem's Python model has state, but no reset")
    if script.inputs.width > _MAX_INPUT_BITS:
        raise Refused(f"the problem has more than {_MAX_INPUT_BITS:,} input bits")
    pool, seed = gather(bench, builder, script, long=True), builder.source.rng.getrandbits(32)
    golden = cycle_machine(baseline, script.inputs)[0]
    verdict = Stepper(golden).play(script)
    if not verdict.passed:
        raise Refused(f"the netlist of the problem's baseline fails the bench: {verdict.message}")
    latency = verdict.latency or 0
    if not bench.has_state:
        golden, latency = as_function(golden, bench, script.inputs, latency), 0
    elif isinstance(bench, Stream):
        golden, latency = per_transfer(golden, bench, script.inputs), 0
    known = bench.model.golden.machine if isinstance(bench.model, Baseline) else None
    return Guide(pool, teach(golden, latency, bench, builder, pool, seed, known), seed)


def triggers(
    guide: Guide, bench: ModelBench, script: Script, netlists: Sequence[Aig]
) -> list[Trigger]:
    """Inputs that set the rare gates of the problem's own designs. An answer may lack those."""
    machines = [cycle_machine(netlist, script.inputs)[0] for netlist in netlists]
    if not bench.has_state:
        # An input is held for so long that the slowest design allowed shows its result.
        machines = [as_function(m, bench, script.inputs, bench.latencies[-1]) for m in machines]
    return [t for m in machines for t in rare.triggers(m, guide.pool, script.inputs, guide.seed)]
