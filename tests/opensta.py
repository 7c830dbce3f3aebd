"""Hands our netlists to OpenSTA, under the conditions that the docs state."""

import re
import subprocess
from pathlib import Path

import pytest_hwgen.synthesis
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.synthesis.flow import map_circuit
from pytest_hwgen.synthesis.liberty_files import read_files
from pytest_hwgen.verilog import read_design

SKY130 = Path(pytest_hwgen.synthesis.__file__).parent / "sky130" / "cells.lib"


def mapped(source, library, trace=None):
    return map_circuit(lower(read_design(source), undriven_is_free=False), trace, library)


def verilog(netlist, name):
    inputs = [f"n{net}" for nets in netlist.inputs.values() for net in nets]
    outputs = [net for nets in netlist.outputs.values() for net in nets]
    names = {0: "1'b0", 1: "1'b1"}
    ports = [f"out{n}" for n in range(len(outputs))]
    lines = [f"module {name} ({', '.join(inputs + ports)});"]
    lines += [f"input {port};" for port in inputs] + [f"output {port};" for port in ports]
    for instance in netlist.instances:
        cell, nets = instance.cell, (*instance.inputs, instance.output)
        pins = zip((*cell.inputs, cell.output), nets, strict=True)
        connections = ", ".join(f".{pin}({names.get(net, f'n{net}')})" for pin, net in pins)
        lines.append(f"wire n{instance.output}; {cell.name} u{instance.output} ({connections});")
    lines += [f"assign out{n} = n{net};" for n, net in enumerate(outputs) if net > 1]
    return "\n".join([*lines, "endmodule\n"])


def constraints(netlist, library, period):
    inputs = [net for nets in netlist.inputs.values() for net in nets]
    clocks = " ".join(f"n{net}" for net in inputs if netlist.ideal.get(net) == 0)
    resets = " ".join(f"n{net}" for net in inputs if netlist.ideal.get(net, 0) is None)
    data = " ".join(f"n{net}" for net in inputs if net not in netlist.ideal)
    lines = [
        f"create_clock -name clk -period {period} "
        + (f"[get_ports {{{clocks}}}]" if clocks else ""),
        "set_output_delay 0 -clock clk [all_outputs]",
        f"set_load {library.load_pf} [all_outputs]",
    ]
    if clocks:
        lines.append(f"set_clock_transition {library.clock_slew_ns} [get_clocks clk]")
    if data:
        lines.append(f"set_input_delay 0 -clock clk [get_ports {{{data}}}]")
        lines.append(f"set_driving_cell -lib_cell {library.driver} [get_ports {{{data}}}]")
    if resets:
        lines.append(f"set_input_transition {library.clock_slew_ns} [get_ports {{{resets}}}]")
        lines.append(f"set_input_delay 0 -clock clk [get_ports {{{resets}}}]")
    return "\n".join(lines) + "\n"


def run(script, folder, program="sta", liberty=SKY130):
    start = ""
    for number, text in enumerate(read_files([Path(liberty)]).values()):
        (folder / f"{number}.lib").write_text(re.sub(r"(?m)^\s*default_wire_load.*", "", text))
        start += f"read_liberty {number}.lib\n"
    (folder / "run.tcl").write_text(f"{start}set_cmd_units -time ns -capacitance pF\n{script}")
    command = [program, "-no_init", "-no_splash", "-exit", "run.tcl"]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=True, timeout=600
    )
    return done.stdout + done.stderr


def load(netlist, library, name, period, folder):
    """The commands that make a netlist the current design."""
    (folder / f"{name}.v").write_text(verilog(netlist, name))
    return f"read_verilog {name}.v\nlink_design {name}\n" + constraints(netlist, library, period)


def slacks(netlists, periods, library, folder, extra, liberty=SKY130):
    """For each netlist, the worst slack at each of its periods."""
    script = ""
    for number, (netlist, choices) in enumerate(zip(netlists, periods, strict=True)):
        for period in choices:
            script += load(netlist, library, f"top{number}", period, folder) + extra(netlist)
            script += 'puts "slack [sta::worst_slack -max]"\n'
    output = run(script, folder, liberty=liberty)
    found = [float(text) for text in re.findall(r"(?m)^slack (\S+)", output)]
    assert len(found) == sum(map(len, periods)), output
    return [[found.pop(0) for _ in choices] for choices in periods]
