from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

FIELDS = {1: (0, 0x1F), 2: (5, 0x07), 3: (0, 0xFF)}


class Fcsr:
    def __init__(self) -> None:
        self.bits = 0

    def step(self, address: int, op: int, operand: int, raised: int) -> int | None:
        old = None
        if address:
            place, ones = FIELDS[address]
            old = self.bits >> place & ones
            new = [old, operand, old | operand, old & ~operand][op] & ones
            self.bits += new - old << place
        self.bits |= raised
        return old


def program(rng: Random, accesses: float, exceptions: float) -> Iterator[dict[str, int]]:
    yield {
        "address": rng.randint(1, 3) if rng.random() < accesses else 0,
        "raised": rng.getrandbits(5) & rng.getrandbits(5) if rng.random() < exceptions else 0,
    }


test_csr_register = Problem(
    spec="""
    Build the RISC-V floating-point control and status register. It has 8 bits, all 0 after a reset:
    the rounding mode in bits 7:5, where any value is allowed, and five exception flags in bits 4:0.

    `address` selects a field: 1 for the flags, 2 for the rounding mode, 3 for all 8 bits, and 0 for
    none. `read_data` is that field as it was at the start of the cycle, in the low bits, with zeros
    above. If no field is selected, `read_data` may have any value and `op` has no effect.

    At the end of the cycle, `op` changes the field, using as many low bits of `operand` as it has:

    - 0 leaves it alone.
    - 1 writes the operand to it.
    - 2 sets the bits that are 1 in the operand.
    - 3 clears the bits that are 1 in the operand.

    After that, whatever the address, the flags whose bits are 1 in `raised` are set.
    """,
    bench=Clocked(
        Fcsr,
        latency=0,
        assume=True,
        stimulus=lambda rng: program(rng, 0.8, 0.4),
        workload=lambda rng: program(rng, 0.15, 0.15),
    ),
    topics=["riscv"],
)
