"""From Verilog to a circuit, through Yosys."""

import gc
import re
from pathlib import Path

import msgspec
from pyosys import libyosys

from pytest_hwgen import netlist
from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist.aig import Aig, Refused
from pytest_hwgen.netlist.gate_order import in_gate_order
from pytest_hwgen.netlist.gates import Loop, read_gates
from pytest_hwgen.netlist.word_order import in_word_order
from pytest_hwgen.netlist.words import UNDRIVEN, Json, WordCell, Words
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.system import process

MAX_GATES = 100_000
MAX_MEMORY_BITS = 32_768

_LIMITS = process.Limits(cpu_s=300)

# Yosys's `synth -noabc` without `fsm`, which would replace the encoding that the designer chose.
_SCRIPT = """
    opt_expr; opt_clean; opt -nodffe -nosdff; opt; wreduce; peepopt; opt_clean; alumacc; share; opt
    opt -full; techmap; opt -fast
    dfflegalize -cell $_DFF_?_ 01 -cell $_DFF_???_ 01 -cell $_DFFSR_???_ 01 -cell $_DLATCH_?_ 01
"""


def lower(design: Design, *, undriven_is_free: bool) -> Aig:
    """Raises `Refused` or `LimitExceeded`."""
    design = netlist.for_yosys(design)
    try:
        return _lower(design, undriven_is_free)
    except Loop:
        # Where an always_comb leaves a variable alone, Yosys feeds it back through a multiplexer.
        # A simulator holds its value, as does the latch that Yosys makes for an `always @*`.
        source = re.sub(r"\balways_comb\b", "always @*", design.source)
        return _lower(Design(design.top, source, design.ports), undriven_is_free)


def _lower(design: Design, undriven_is_free: bool) -> Aig:
    try:
        words, labels = process.call(_elaborate, design, undriven_is_free, limits=_LIMITS)
        # In a new process, because Yosys also orders names by when it first saw them.
        return process.call(_synthesise, words, labels, limits=_LIMITS)
    except process.Crashed as error:
        complaint = re.search(r"(?:error|ERROR): (.*)", str(error))
        if complaint is None:
            raise
        raise Refused(f"Yosys says: {complaint[1].rstrip('.')}") from error


def _elaborate(design: Design, undriven_is_free: bool) -> tuple[Json, dict[str, str]]:
    gc.disable()  # a netlist is many small objects, and this process is about to end
    yosys = Yosys(design, keep_processes=True)
    # Whether `proc` takes a case statement for a ROM depends on what else it assigns, dead or not.
    yosys.run("proc -norom -noopt; write_json words.json")
    module = _module("words.json")
    if memories := module.get("memories"):
        if sum(memory["width"] * memory["size"] for memory in memories.values()) > MAX_MEMORY_BITS:
            raise Refused(f"its memories hold more than the limit of {MAX_MEMORY_BITS:,} bits")
        yosys.run("memory_map; write_json words.json")
        module = _module("words.json")
    words = Words(module, undriven_is_free=undriven_is_free)
    # Yosys would spend minutes on building these, only for them to be refused afterwards.
    arrays = [node for node in words.reached() if node.kind in ("$mul", "$div", "$mod")]
    _check_size(sum(_least_gates(node) for node in arrays))
    return in_word_order(words)


def _least_gates(array: WordCell) -> int:
    """Two for each pair of operand bits that can reach the result."""
    width = len(array.outputs["Y"])
    a, b = (len(set(bits[:width]) - set("01x")) for bits in array.inputs.values())
    return 2 * a * b


def _check_size(gates: int) -> None:
    if gates > MAX_GATES:
        raise Refused(f"it has more than the limit of {MAX_GATES:,} gates")


def _synthesise(words: Json, labels: dict[str, str]) -> Aig:
    gc.disable()
    Path("words.json").write_bytes(msgspec.json.encode({"modules": {"top": words}}))
    design = libyosys.Design()
    for line in ("read_json words.json", *_SCRIPT.strip().splitlines(), "write_json gates.json"):
        libyosys.run_pass(line, design)
    circuit = read_gates(_module("gates.json"), labels)
    _check_size(len(circuit.gates))
    circuit = in_gate_order(circuit)
    read = [literal for bits in circuit.outputs.values() for literal in bits]
    read += (literal for storage in circuit.storage.values() for literal in storage.literals)
    if circuit.inputs[UNDRIVEN][0] in circuit.sources(read):
        raise Refused("an output depends on a signal that nothing drives")
    return circuit


def _module(path: str) -> Json:
    modules: Json = msgspec.json.decode(Path(path).read_bytes())["modules"]
    top: Json = max(modules.values(), key=lambda module: "top" in module["attributes"])
    return top
