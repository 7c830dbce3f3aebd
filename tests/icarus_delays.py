"""Has Icarus count a netlist's toggles, with each cell's delays as the paths of a specify block."""

import re
import subprocess

from pytest_hwgen.synthesis.cells import FALL, RISE
from pytest_hwgen.synthesis.power import waveforms
from pytest_hwgen.synthesis.timing import input_delay, signals

STEP_NS = 1000  # long enough for any netlist to settle


def cell_module(instance, ideal, loads, start):
    """Flops and latches work out their own state, from its value at the start."""
    cell, function = instance.cell, re.sub(r"p\[(\d)\]", r"p\1", instance.cell.function)
    role = {name: f"({'!' * low}p{pin})" for name, (pin, low) in cell.roles.items()}
    stored = f"reg s = {start ^ function.count('~') & 1};"
    if cell.kind == "logic":
        body = f"buf (y, {function});"
    elif cell.kind == "gate":
        body = f"reg s = 0; always @* if (!{role['clock']}) s = {role['data']};"
        body += f" and (y, s, {role['clock']});"
    elif cell.kind == "latch":
        body = f"{stored} always @* if ({role['clock']} && $time) s = {role['data']};"
    else:
        controls = [(role[name], n) for n, name in enumerate(("clear", "preset")) if name in role]
        edges = "".join(f" or posedge {pin}" for pin, _ in controls)
        forced = "".join(f"{pin} ? {value} : " for pin, value in controls)
        body = f"{stored} always @(posedge {role['clock']}{edges})"
        body += f" if ($time >= {STEP_NS}) s <= {forced}{role['data']};"
    if cell.kind in ("flop", "latch"):
        body += f" buf (y, {function.replace('p0', 's')});"
    paths = {}
    for arc, (_, _, delay) in zip(cell.arcs, loads.arcs[instance.output], strict=True):
        path = paths.setdefault((arc.pin, arc.pin_edge), {})
        path[arc.edge] = max(delay, path.get(arc.edge, 1e-6))
    if not ideal:
        body += "\nspecify\n"
        for (pin, pin_edge), path in paths.items():
            rise, fall = (path.get(edge, max(path.values())) for edge in (RISE, FALL))
            edge = "posedge" if pin_edge == RISE else "negedge"
            body += f"({edge} p{pin} => (y : p{pin})) = ({rise:.6f}, {fall:.6f});\n"
        body += "endspecify"
    pins = ", ".join(f"p{pin}" for pin in range(len(cell.inputs)))
    return f"module c{instance.output} (output y, input {pins});\n{body}\nendmodule\n"


def count(netlist, library, activity, folder):
    """The toggles in the workload, by net."""
    loads, waves, [steps] = signals(netlist, library), waveforms(netlist, activity), activity.steps
    inputs = [net for nets in netlist.inputs.values() for net in nets]
    nets = inputs + [instance.output for instance in netlist.instances]
    samples = range(steps.start - 1, steps.stop)
    rows = ("".join(str(waves[net] >> n & 1) for net in reversed(inputs)) for n in samples)
    (folder / "inputs.txt").write_text("\n".join(rows))
    cells = ["`timescale 1ns / 1fs\n"]
    top = ["module top; wire n0 = 0, n1 = 1; integer step;"]
    top.append(f"reg [{len(inputs) - 1}:0] now, rows [0:{len(steps)}];")
    for net in nets:
        top.append(f"wire n{net}; integer t{net} = 0;")
        top.append(f"always @(n{net}) if ($time >= {STEP_NS}) t{net} = t{net} + 1;")
    for bit, net in enumerate(inputs):
        rise, fall = (input_delay(2 * net + edge, library, loads) for edge in (RISE, FALL))
        if net in netlist.ideal:  # a reset changes just after the clock
            rise = fall = 1e-6 * (netlist.ideal[net] is None)
        delay = f"#({rise:.6f}, {fall:.6f})"
        top.append(f"assign {delay} n{net} = now[{bit}];")
    for instance in netlist.instances:
        net = instance.output
        start = waves[net] >> samples.start & 1
        cells.append(cell_module(instance, net in netlist.ideal, loads, start))
        top.append(f"c{net} u{net} ({', '.join(f'n{n}' for n in (net, *instance.inputs))});")
    top.append('initial begin $readmemb("inputs.txt", rows);')
    top.append(f"for (step = 0; step <= {len(steps)}; step = step + 1)")
    top.append(f"begin now = rows[step]; #{STEP_NS}; end")
    top += [f'$display("%0d", t{net});' for net in nets]
    (folder / "top.v").write_text("".join(cells) + "\n".join([*top, "end endmodule\n"]))
    subprocess.run(["iverilog", "-gspecify", "top.v"], cwd=folder, check=True)
    done = subprocess.run(["vvp", "a.out"], cwd=folder, check=True, capture_output=True, text=True)
    return dict(zip(nets, map(int, done.stdout.split()), strict=True))
