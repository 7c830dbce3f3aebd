"""The errata of ChipBench at commit 74fe7d2, by names without numbers, which differ by set."""

from pytest_hwgen.suites.errata import Erratum, below, register

_OPCODES = ("0110011", "0000011", "0100011", "0010011", "1100011", "1101111", "1100111", "0?10111")
_NOT_COMPARED = {
    "the prompt gives no encoding": ["ALU_Controller", "cp0_reg"],
    "the prompt gives no latency": ["div", "least_common_multiple"],
    "the prompt leaves the waveform open": [
        "signal_generator",
        "odd-number_division_with_a_duty_cycle_of_half",
        "arbitrary_fractional_frequency_division",
    ],
    "the reference holds values in latches that the prompt does not ask for": [
        "chapter12_ctrl",
        "vending_machine2",
    ],
    "the reference has two clocks": [
        "asynchronous_FIFO",
        "pulse_synchronization_circuit",
    ],
    "the reference has an inout port": ["cpu_top"],
    "Yosys runs out of memory on the X bits of the reference": ["RegFile"],
}


def _valid_only(data: str, valid: str) -> Erratum:
    return Erratum(f"only {valid} makes {data} valid", free={data: f"!{valid}"})


ERRATA = {
    **{
        name: Erratum(why, compared=False) for why, names in _NOT_COMPARED.items() for name in names
    },
    "controller": Erratum(
        "only nine opcodes are named, and the prompt leaves some of their signals open",
        assume=" || ".join(f"Opcode ==? 7'b{code}" for code in _OPCODES),
        free={"ALUOp": "JalrSel", "ALUSrc": "RWSel[1] || Branch && RWSel[0]"},
    ),
    "alu": Erratum("one operation is not defined", assume="Operation != 11"),
    "continuous_input_sequence_detect2": Erratum(
        "whether matches may overlap is open",
        helpers=register("ended", "(match || ended) && !data_valid"),
        assume="!((match || ended) && data_valid && data)",
    ),
    "synchronous_FIFO": Erratum(
        "overflow and underflow are not defined", assume="!(winc && wfull) && !(rinc && rempty)"
    ),
    "data_serial-to-parallel_circuit": Erratum(
        "the reference is not ready at first, and does not wait for a late sixth bit",
        helpers=register("[2:0] taken", "taken == 5 ? 0 : taken + valid_a"),
        assume="(ready_a || !valid_a) && (taken != 5 || valid_a)",
        free={"data_b": "!valid_b", "ready_a": "!ready_a"},
    ),
    "data_accumulation_output": Erratum(
        "the reference adds to the last sum if a first input comes without ready_b",
        helpers=register("[1:0] taken", "taken + (valid_a && ready_a)"),
        assume="!(taken == 0 && valid_a && ready_a && !ready_b)",
        free={"data_out": "!valid_b"},
    ),
    "non-integer_data_width_conversion_24to128": _valid_only("data_out", "valid_out"),
    "non-integer_data_width_conversion_8to12": _valid_only("data_out", "valid_out"),
    "integer_multiple_data_bit_width_conversion_8to16": _valid_only("data_out", "valid_out"),
    "simple_stopwatch": Erratum(
        "the second at which it stops is open", free={"second": "minute == 60"}
    ),
    "simple_implementation_RAM": Erratum(
        "there are 8 words, and only a read of a word that is not being written defines read_data",
        helpers=register("read", "read_en && !(write_en && write_addr == read_addr)"),
        assume="write_addr < 8 && read_addr < 8",
        stimulus=below(8, "write_addr", "read_addr"),
        free={"read_data": "!read"},
    ),
    "gaming_machine_billing_program": Erratum(
        "an overflow of the balance is not defined", assume="!set || remain + money < 1024"
    ),
}
