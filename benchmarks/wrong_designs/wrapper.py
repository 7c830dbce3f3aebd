"""Verilog that wraps a right design and changes its outputs. Its own names start with `w_`."""

import re

ACCEPTED = "in_valid && in_ready"


def wrapped(original, logic, outputs):
    """`outputs` has an expression for each changed port. The right value of `y` is `w_right_y`."""
    top, ports = original.interface.top, original.interface.ports
    declaration = rf"\b(module\s+|endmodule\s*:\s*){top}\b"
    lines = [re.sub(declaration, rf"\g<1>{top}_core", original.problem.designs[original.name])]
    lines.append(original.interface.header)
    driven = [port for port in ports if port.direction == "output"]
    lines += [f"  wire [{p.width - 1}:0] w_right_{p.name};" for p in driven]
    pins = (f".{p.name}({'w_right_' * (p.direction == 'output')}{p.name})" for p in ports)
    lines.append(f"  {top}_core w_core ({', '.join(pins)});")
    lines += [f"  {line}" for line in logic]
    for name in (port.name for port in driven):
        lines.append(f"  assign {name} = {outputs.get(name, f'w_right_{name}')};")
    return "\n".join([*lines, "endmodule\n"])


def output_bits(original, mask=-1):
    """The port and index of each data output bit under a mask of the output bus."""
    return [
        (port, bit)
        for port in original.outputs.ports
        for bit in range(port.width)
        if port.name in original.builder.data_outputs
        and original.outputs.field(mask, port.name) >> bit & 1
    ]


def flipped(port, bit, condition):
    return f"(w_right_{port.name} ^ ({condition} ? {port.width}'h{1 << bit:x} : {port.width}'h0))"


def concatenation(bus):
    return f"{{{', '.join(reversed(bus.names))}}}"


def equals(bus, word):
    return f"{concatenation(bus)} == {bus.width}'h{word:x}"


def register(name, width, value, enable="1'b1"):
    return [
        f"logic [{width - 1}:0] {name};",
        f"always_ff @(posedge clk) if (rst) {name} <= 0; else if ({enable}) {name} <= {value};",
    ]


def carried(original, value, width=1):
    """Defines `w_due`: what `value` was for the input whose result is now at the outputs."""
    lines = [f"wire [{width - 1}:0] w_stage0 = {value};"]
    if original.stream:
        bits = (2 * original.latency + 2).bit_length()
        return [
            *lines,
            *register("w_sent", bits, "w_sent + 1'b1", ACCEPTED),
            *register("w_done", bits, "w_done + 1'b1", "out_valid && out_ready"),
            f"logic [{width - 1}:0] w_queue [{2**bits}];",
            f"always_ff @(posedge clk) if ({ACCEPTED}) w_queue[w_sent] <= w_stage0;",
            f"wire [{width - 1}:0] w_due = w_sent == w_done ? w_stage0 : w_queue[w_done];",
        ]
    for stage in range(original.latency):
        lines += register(f"w_stage{stage + 1}", width, f"w_stage{stage}")
    return [*lines, f"wire [{width - 1}:0] w_due = w_stage{original.latency};"]
