from pathlib import Path

from pytest_hwgen import Cocotb, Problem


def coefficient_bits(polynomials, coefficients, planes=range(4)):
    """Where the baseline keeps these in a word of `ram2`, at the first parameter set."""
    return [32 * p + 8 * b + k for p in polynomials for k in coefficients for b in planes]


def stuck(bits, values, reason):
    ports = ("ram2_wdata", "ram2_rdata")
    return {f"{p}[{bit}] stuck at {v}": reason for p in ports for bit in bits for v in values}


UNREAD = [*coefficient_bits((2, 5), (5, 6, 7)), *coefficient_bits((6, 7), (7,)), *range(279, 288)]
ZERO = [*coefficient_bits((3, 4, 5), (0,)), *coefficient_bits((6, 7), (0,), (1, 2, 3))]
NEXT_WORD = "It writes only to the next free word, which is written again before it is read."

test_reed_solomon_decoder = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[{"M": 4, "POLY": 19, "R": 6}, {"M": 5, "POLY": 37, "R": 9}],
    difficulty="frontier",
    topics=["arithmetic", "bus"],
    shared={"power": "area"},
    free={
        "localparam logic [K-1:0] LOCATOR_TERMS = (1 << ((2 * R + 0) / 3 + 1)) - 1;": (
            "Where R is a multiple of 3, the quotient is the same."
        ),
        **stuck(UNREAD, (0, 1), "The baseline does not use this bit of the RAM."),
        **stuck(ZERO, (0,), "This constant term is always 0, or 1 in an erasure locator."),
        **stuck((265, 269, 273), (0,), "With R = 6, a correctable block has no count above 7."),
        "ram1_wdata[67] stuck at 1": "The baseline does not use this bit of the RAM.",
        "ram0_we stuck at 1": NEXT_WORD,
        "ram2_we stuck at 1": NEXT_WORD,
        "s_axis_tuser[5] stuck at 0": "With R = 6, r is below 8.",
        "swap = discrepancy != '0 && near_degree_q >= row_degree_q;": (
            "Of two rows with the same degree, either may be the pivot."
        ),
        "votes2 = votes2_q ^ (roots & votes0_q & votes1_q);": "No live member gets eight votes.",
        "localparam logic [K-1:0] TERMS = 1'b1 ? {K{1'b1}}": "The added coefficients are 0.",
    },
)
