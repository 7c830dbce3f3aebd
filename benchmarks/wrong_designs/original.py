"""A right design to make wrong ones from, and the check that an input shows one to be wrong."""

from collections.abc import Callable
from dataclasses import dataclass

from pytest_hwgen import Combinational, Stream, judge, verilog
from pytest_hwgen.benches.wiring import IN_VALID, OUT_READY, RESET
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.stepper import Stepper


@dataclass(frozen=True)
class Candidate:
    variant: str
    source: str
    why: str
    witness: Callable[[], list[int]]
    """Makes the input bus's value for each cycle of a run that should show the fault."""


class Original:
    """One of a problem's own designs."""

    def __init__(self, problem, name):
        self.problem, self.name, self.bench = problem, name, problem.bench
        self.interface = problem.interface(problem.task())
        self.builder = self.bench.builder(self.interface.ports, 0)
        self.inputs, self.outputs = self.builder.inputs, self.builder.outputs
        self.data = self.builder.source.bus
        self.clocked = not isinstance(self.bench, Combinational)
        self.stream = isinstance(self.bench, Stream)
        self.netlist = lower(judge.own_design(problem, name), undriven_is_free=True)
        self._stepper = self.stepper(self.netlist)
        recorder = _Recorder(problem.script)
        self.latency = self._stepper.play(recorder).latency or 0
        self.bench_words, self.bench_reads = recorder.words, recorder.read

    def stepper(self, netlist):
        return Stepper(cycle_machine(netlist, self.inputs)[0])

    def checked(self, source):
        """The source as a `Design`, or the `Verdict` that refuses it."""
        return verilog.check_reply(source, self.interface)

    def failure(self, netlist, words):
        """How the netlist differs from the Python model on inputs that this design passes, or "".

        The bench leaves out the inputs that the problem does not allow.
        """
        script = self.bench.directed(self.builder, words, self.latency)
        message = self.stepper(netlist).play(script).message
        return message if message and self._stepper.play(script).passed else ""

    def values(self, rng):
        """Endless data inputs. They are uniform, unless only the stimulus keeps to a protocol."""
        source = self.bench.builder(self.interface.ports, rng.getrandbits(64)).source
        has_protocol = hasattr(self.bench.model, "allows")
        return source.draw(self.bench.stimulus if has_protocol else None, source.uniform)

    @property
    def pace(self):
        """Cycles that are enough for each input."""
        if not self.stream:
            return 1
        return min(self.latency + 1, self.bench.max_interval or self.latency + 1)

    def words(self, values):
        """A reset, then the inputs. A stream offers each one that does not set `in_valid`."""
        words = [self.inputs.mask(RESET)] if self.clocked else []
        if not self.stream:
            return words + [self.inputs.pack(value) for value in values]
        idle = self.inputs.mask(OUT_READY)
        words += [idle] * 2
        for value in values:
            words.append(self.inputs.pack({IN_VALID: 1, OUT_READY: 1, **value}))
            words += [idle] * (0 if IN_VALID in value else self.pace - 1)
        return words + [idle] * (self.bench.max_latency + 2)


class _Recorder:
    """Plays a script, and keeps each cycle's inputs and the mask of the outputs that it read."""

    def __init__(self, script):
        self._script, self.inputs, self.outputs = script, script.inputs, script.outputs
        self.words, self.read = [], []

    def play(self, _):
        play, reading = self._script.play(self.read), None
        try:
            while True:
                self.words.append(play.send(reading))
                reading = yield self.words[-1]
        except StopIteration as end:
            return end.value
