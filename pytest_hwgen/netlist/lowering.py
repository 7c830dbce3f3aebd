"""From a checked design to its and-inverter graph, through Yosys."""

from pytest_hwgen.core.design import BLACK_BOX_PIN, Design
from pytest_hwgen.netlist.aig import Aig, Refused
from pytest_hwgen.netlist.gate_order import in_gate_order
from pytest_hwgen.netlist.gates import read_gates
from pytest_hwgen.netlist.reading import in_empty_yosys, read, remembered
from pytest_hwgen.netlist.word_order import in_word_order
from pytest_hwgen.netlist.words import UNDRIVEN, Json, WordCell, Words
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

MAX_GATES = 100_000
MAX_MEMORY_BITS = 32_768

_LIMITS = process.Limits(cpu_s=300)
_lowered = Cache[Aig | str]("aigs", Aig | str, ("netlist",))

# Yosys's `synth -noabc` without `fsm`, which would replace the encoding that the designer chose.
_SCRIPT = """
    opt_expr; opt_clean; opt -nodffe -nosdff; opt; wreduce; peepopt; opt_clean; alumacc; share; opt
    opt -full; techmap; opt -fast
"""
_STORAGE = (
    "dfflegalize -cell $_DFF_?_ 01 -cell $_DFF_???_ 01 -cell $_DFFSR_???_ 01 -cell $_DLATCH_?_ 01"
)


def lower(design: Design, *, undriven_is_free: bool, scale: int = 1) -> Aig:
    """The design's gates and storage, in an order that owes nothing to its names. Cached on disk.

    With `undriven_is_free`, Yosys may choose the value of a signal that nothing drives. Without, an
    output may not depend on one. Raises `Refused`, with the reason, for a design that is no circuit
    or is too large, and `HarnessError` for a fault of the tools. `scale` multiplies the limits.
    """

    def compute() -> Aig:
        words, labels = read(_elaborate, design, undriven_is_free, scale, limits=_LIMITS)
        # In a new process, because Yosys also orders names by when it first saw them.
        return in_empty_yosys(_synthesise, words, labels, scale, limits=_LIMITS)

    return remembered(_lowered, (design.key, undriven_is_free, scale), compute)


def as_written(design: Design) -> Aig:
    """The gates unoptimised, so that like sources give like gates. Raises as `read` does."""
    return read(_unoptimised, design, limits=_LIMITS)


def _unoptimised(yosys: Yosys) -> Aig:
    yosys.run(f"proc; memory -nordff; techmap; setundef -zero -undriven; opt_clean; {_STORAGE}")
    module = _top(yosys)
    return read_gates(module, {name: name for name in module["ports"]})


def _elaborate(yosys: Yosys, undriven_is_free: bool, scale: int) -> tuple[Json, dict[str, str]]:
    # Whether `proc` takes a case statement for a ROM depends on what else it assigns, dead or not.
    yosys.run("proc -norom -noopt")
    module = _top(yosys)
    if memories := module.get("memories"):
        most = MAX_MEMORY_BITS * scale
        if sum(memory["width"] * memory["size"] for memory in memories.values()) > most:
            raise Refused(f"its memories hold more than the limit of {most:,} bits")
        yosys.run("memory_map")
        module = _top(yosys)
    if any(BLACK_BOX_PIN in cell["connections"] for cell in module["cells"].values()):
        yosys.run("insbuf")  # or a variable that only a black box drives would be a bare X
        module = _top(yosys)
    words = Words(module, undriven_is_free=undriven_is_free)
    # Yosys would spend minutes on building these, only for them to be refused afterwards.
    arrays = [node for node in words.reached() if node.kind in ("$mul", "$div", "$mod")]
    _check_size(sum(_least_gates(node) for node in arrays), scale)
    module, labels = in_word_order(words)
    return module, labels | {UNDRIVEN: words.undriven}


def _least_gates(array: WordCell) -> int:
    """Two for each pair of operand bits that can reach the result."""
    width = len(array.outputs["Y"])
    a, b = (len(set(bits[:width]) - set("01x")) for bits in array.inputs.values())
    return 2 * a * b


def _check_size(gates: int, scale: int) -> None:
    if gates > MAX_GATES * scale:
        raise Refused(f"it has more than the limit of {MAX_GATES * scale:,} gates")


def _synthesise(yosys: Yosys, words: Json, labels: dict[str, str], scale: int) -> Aig:
    yosys.load({"top": words})
    yosys.run(_SCRIPT + _STORAGE)
    circuit = read_gates(_top(yosys), labels)
    _check_size(len(circuit.gates), scale)
    circuit = in_gate_order(circuit)
    used = [literal for bits in circuit.outputs.values() for literal in bits]
    used += (literal for storage in circuit.storage.values() for literal in storage.literals)
    if circuit.inputs[UNDRIVEN][0] in circuit.sources(used):
        raise Refused(
            f"an output depends on a signal that nothing drives, such as {labels[UNDRIVEN]}"
        )
    return circuit


def _top(yosys: Yosys) -> Json:
    top: Json = max(yosys.modules().values(), key=lambda module: "top" in module["attributes"])
    return top
