"""Rewrites that a script can make of a baseline, with no insight into the problem.

Each yields Verilog for the problems whose shape it fits. The judge then says whether it is right.
"""

import re

from pytest_hwgen import Clocked, Stream, judge
from pytest_hwgen.benches.wiring import IN_VALID, OUT_READY, OUT_VALID, RESET
from pytest_hwgen.netlist import abc
from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.logic import Logic, with_bits
from pytest_hwgen.system import process

_RESYNTHESIS = "strash; " + "dc2; resub -K 8 -N 2; dch; dc2; " * 3
_COLLAPSIBLE_BITS = 12


class Baseline:
    def __init__(self, problem):
        self.problem, self.bench = problem, problem.bench
        self.interface = problem.interface(problem.task())
        builder = self.bench.builder(self.interface.ports, 0)
        self.inputs, self.data, self.results = (
            builder.inputs,
            builder.source.bus,
            builder.data_outputs,
        )
        netlist = lower(judge.own_design(problem, "baseline"), undriven_is_free=True)
        self.machine = cycle_machine(netlist, self.inputs)[0]
        self.stream = isinstance(self.bench, Stream)
        self.function = self._unrolled()

    def _unrolled(self):
        """The results as plain logic of the inputs, if the problem has a clock and no state."""
        if self.bench.has_state or not isinstance(self.bench, Stream | Clocked):
            return None
        logic, state = Logic(self.inputs.width), [FALSE] * len(self.machine.next_state)
        offered = {IN_VALID: TRUE, OUT_READY: TRUE} if self.stream else {}
        idle = dict.fromkeys(offered, FALSE)
        for cycle in range(self.bench.latencies[-1] + 2):
            control = {RESET: FALSE, **offered} if cycle else {RESET: TRUE, **idle}
            word = with_bits(self.inputs, logic.inputs, control)
            outputs, state = logic.step(self.machine, word, state)
            if self.stream and cycle and outputs[OUT_VALID] != [FALSE]:
                break
        if self.stream and outputs[OUT_VALID] != [TRUE]:  # its latency depends on the data
            return None
        return logic.finish({name: outputs[name] for name in self.results})

    def bits(self, suffix=""):
        return [
            self.inputs.wiring.name(port.name)
            + suffix * (port in self.data.ports)
            + f"[{bit}]" * (port.width > 1)
            for port in self.inputs.ports
            for bit in range(port.width)
        ]

    def module(self, lines):
        return "\n  ".join([self.interface.header, *lines]) + "\nendmodule\n"


def latch_inputs(baseline):
    """Drops the registers, and holds the inputs in latches while nothing is offered."""
    if baseline.stream and baseline.function:
        lines = ["assign in_ready = out_ready, out_valid = in_valid;"]
        for port in baseline.data.ports:
            lines.append(f"logic {f'[{port.width - 1}:0]' * (port.width > 1)} {port.name}_held;")
            lines.append(f"always_latch if (in_valid) {port.name}_held = {port.name};")
        yield baseline.module(lines + _staged(baseline, 0, suffix="_held"))


def gate_and_isolate(baseline):
    """Wraps the baseline: no clock and zeros for operands while the inputs are idle."""
    bench, top, ports = baseline.bench, baseline.interface.top, baseline.interface.ports
    if not (isinstance(bench, Clocked) and bench.idle):
        return
    busy = " || ".join(f"{name} != {value}" for name, value in bench.idle.items())
    pins = {port.name: port.name for port in ports} | {"clk": "clk & t_enable"}
    for port in baseline.data.ports:
        if port.name not in bench.idle:
            pins[port.name] = f"{port.name} & {{{port.width}{{t_busy}}}}"
    awake = "out_valid" if "out_valid" in pins else "t_was_busy"
    core = re.sub(rf"\b(module\s+){top}\b", rf"\1{top}_core", baseline.problem.designs["baseline"])
    yield core + baseline.module(
        [
            f"wire t_busy = {busy};",
            "logic t_enable, t_was_busy;",
            "always_ff @(posedge clk) t_was_busy <= t_busy;",
            f"always_latch if (!clk) t_enable = t_busy || {awake} || rst;",
            f"{top}_core t_core ({', '.join(f'.{pin}({net})' for pin, net in pins.items())});",
        ]
    )


def cut_and_hold(baseline):
    """Cuts the netlist by depth, and leaves each input waiting until its result is through."""
    if baseline.stream and baseline.function:
        stages = min(baseline.bench.max_latency, (baseline.bench.max_interval or 999) - 1)
        if stages:
            yield baseline.module(
                [
                    f"logic [{stages - 1}:0] t_at;",
                    f"assign out_valid = t_at[{stages - 1}], in_ready = out_valid && out_ready;",
                    "always_ff @(posedge clk) t_at <= rst || in_ready ? '0 : {t_at, in_valid};",
                    *_staged(baseline, stages, carried=False),
                ]
            )


def cut_and_pipeline(baseline):
    """Cuts the netlist by depth into a pipeline: the deepest that is allowed, and half of that."""
    if not baseline.function:
        return
    allowed = baseline.bench.latencies
    for stages in {allowed[-1], max(allowed[0], (allowed[-1] + 1) // 2)} - {0}:
        full = f"t_full[{stages - 1}]"
        lines = [f"logic [{stages - 1}:0] t_full;"]
        if baseline.stream:
            lines += [
                f"assign out_valid = {full}, in_ready = !out_valid || out_ready;",
                "always_ff @(posedge clk) if (rst) t_full <= '0;",
                "  else if (in_ready) t_full <= {t_full, in_valid};",
                *_staged(baseline, stages, enable="in_ready"),
            ]
        else:
            early = baseline.bench.after_reset
            lines.append("always_ff @(posedge clk) t_full <= rst ? '0 : {t_full, 1'b1};")
            guards = {name: f"!{full} ? {value} : " for name, value in early.items()}
            lines += _staged(baseline, stages, guards=guards)
        yield baseline.module(lines)


def resynthesise(baseline):
    """Hands in the netlist that a longer ABC script makes of the baseline's logic."""
    machine = baseline.machine
    roots = [*(bit for word in machine.outputs.values() for bit in word), *machine.next_state]

    def text(literal):
        return str(literal) if literal < 2 else f"{'!' * (literal & 1)}t_{literal >> 1}"

    equations = [
        f"INORDER = {' '.join(f't_{node}' for node in range(1, machine.first_gate))};",
        f"OUTORDER = {' '.join(f't_o{number}' for number in range(len(roots)))};",
        *(f"t_{n} = {text(a)} * {text(b)};" for n, (a, b) in _gates(machine)),
        *(f"t_o{number} = {text(root)};" for number, root in enumerate(roots)),
    ]
    registers = range(machine.inputs + 1, machine.first_gate)
    head = [f"wire t_{node} = {bit};" for node, bit in enumerate(baseline.bits(), 1)]
    head += (f"logic t_{node};" for node in registers)
    names = (f"t_o{number}" for number in range(len(roots)))
    tail = [
        f"assign {name} = {{{', '.join(reversed([next(names) for _ in word]))}}};"
        for role, word in machine.outputs.items()
        for name in [baseline.inputs.wiring.name(role)]
    ]
    tail += (f"always_ff @(posedge clk) t_{node} <= {next(names)};" for node in registers)
    for start in ["", "collapse; "][: 1 + (machine.first_gate <= _COLLAPSIBLE_BITS + 1)]:
        with process.scratch() as folder:
            (folder / "in.eqn").write_text("\n".join(equations) + "\n")
            script = f"read_eqn in.eqn; {start}{_RESYNTHESIS}write_eqn out.eqn"
            abc.run(script, folder, process.Limits(cpu_s=300))
            found = re.findall(r"^(\w+) = ([^;]*);", (folder / "out.eqn").read_text(), re.M)[2:]
        operators = str.maketrans("*+", "&|")
        logic = [f"wire {name} = {value.translate(operators)};" for name, value in found]
        yield baseline.module([*head, *logic, *tail])


def _gates(machine):
    return enumerate(machine.gates, machine.first_gate)


def _staged(baseline, stages, *, suffix="", enable="1'b1", carried=True, guards=None):
    """The baseline's function, with that many ranks of registers at even steps of its depth.

    Unless values are `carried` from rank to rank, each is registered once, and inputs never.
    """
    function = baseline.function
    depth = [0] * function.size
    for node, (a, b) in _gates(function):
        depth[node] = 1 + max(depth[a >> 1], depth[b >> 1])
    stage = [max(level - 1, 0) * (stages + 1) // max(*depth, 1) for level in depth]
    names = dict(enumerate(["1'b0", *baseline.bits(suffix)]))
    lines, registered = [], set()

    def at(literal, wanted):
        node = literal >> 1
        name, last = names[node], wanted if node else 0
        if not carried:
            last = min(last, stage[node] + (node >= function.first_gate))
        for rank in range(stage[node] + 1, last + 1):
            before, name = name, f"t_{node}_{rank}"
            if name not in registered:
                registered.add(name)
                lines.append(f"logic {name};")
                lines.append(f"always_ff @(posedge clk) if ({enable}) {name} <= {before};")
        return "~" * (literal & 1) + name

    for node, (a, b) in _gates(function):
        names[node] = f"t_{node}"
        lines.append(f"wire t_{node} = {at(a, stage[node])} & {at(b, stage[node])};")
    for name, word in function.outputs.items():
        bits = ", ".join([at(bit, stages) for bit in reversed(word)])
        lines.append(f"assign {name} = {(guards or {}).get(name, '')}{{{bits}}};")
    return lines


BY_METRIC = {
    "area": [resynthesise],
    "delay": [cut_and_hold, cut_and_pipeline],
    "power": [latch_inputs, gate_and_isolate],
}
