from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

MODE, PINS, SCRATCH, LOCK, SET, CLEAR = range(6)


class Registers:
    def __init__(self) -> None:
        self.bytes: dict[int, list[int]] = {MODE: [0xC3, 0], PINS: [0, 0], SCRATCH: [-1, -1]}
        self.locked = False
        self.setup: tuple[int, ...] | None = None  # the request, if the last cycle was a setup

    def word(self, address: int) -> int | None:
        low, high = self.bytes[address]
        return None if min(low, high) < 0 else high << 8 | low

    def allows(
        self, psel: int, penable: int, pwrite: int, paddr: int, pwdata: int, pstrb: int
    ) -> bool:
        """An access cycle follows each setup cycle, with the same request, and nothing else."""
        access = (pwrite, paddr, pwdata, pstrb) if psel and penable else None
        return access == self.setup

    def step(
        self, psel: int, penable: int, pwrite: int, paddr: int, pwdata: int, pstrb: int
    ) -> dict[str, int | None]:
        self.setup = (pwrite, paddr, pwdata, pstrb) if psel and not penable else None
        outputs = {"prdata": None, "pslverr": None, "mode": self.word(0), "pins": self.word(1)}
        if not (psel and penable):
            return outputs
        error = paddr > CLEAR or (paddr == MODE and self.locked) if pwrite else paddr > LOCK
        outputs["pslverr"] = error
        if not error and not pwrite:
            outputs["prdata"] = self.locked if paddr == LOCK else self.word(paddr)
        for lane, byte in enumerate(pwdata.to_bytes(2, "little")):
            if error or not pwrite or not pstrb >> lane & 1:
                continue
            if paddr == LOCK:
                self.locked |= lane == 0 and byte == 0xA5
            elif paddr == SET:
                self.bytes[PINS][lane] |= byte
            elif paddr == CLEAR:
                self.bytes[PINS][lane] &= ~byte
            else:
                self.bytes[paddr][lane] = byte
        return outputs


def transfer(rng: Random) -> Iterator[dict[str, int]]:
    yield from [{"psel": 0}] * rng.choice([0, 0, 1, 2])
    request = {"pwrite": rng.getrandbits(1), "paddr": rng.randrange(8), "pstrb": rng.randrange(4)}
    request["pwdata"] = rng.getrandbits(16)
    requests = [request]
    if rng.random() < 0.2:
        key = rng.getrandbits(8) << 8 | 0xA5 ^ (1 << rng.randrange(12) & 0xFF)
        requests = [{**request, "pwrite": 1, "paddr": LOCK, "pwdata": key}]
        requests.append({**request, "paddr": MODE if request["pwrite"] else LOCK})
    for request in requests:
        for penable in (0, 1):
            yield {"psel": 1, "penable": penable, **request}


def shared_bus(rng: Random) -> Iterator[dict[str, int]]:
    """Most transfers are for other peripherals."""
    write = rng.getrandbits(1)
    request = {
        "psel": rng.random() < 0.3,
        "pwrite": write,
        "paddr": rng.choice([MODE, PINS, SCRATCH, *[SET, CLEAR] * write]),
        "pwdata": rng.getrandbits(16),
        "pstrb": 3,
    }
    for penable in (0, 1):
        yield {**request, "penable": penable}
    yield from [{**request, "psel": 0, "penable": 0}] * rng.randrange(3)


test_apb_registers = Problem(
    spec="""
    The 16-bit registers of a small peripheral on an APB bus, with no wait states. A transfer is a
    setup cycle (`psel` high, `penable` low) and then at once an access cycle (both high). `paddr`,
    `pwrite`, `pwdata` and `pstrb` are the same in both. Between transfers, if there is a gap,
    `psel` is low and the other inputs are arbitrary. No access cycle comes straight after a reset.

    | `paddr` | Name    | After reset | A read gives   | A write                            |
    |---------|---------|-------------|----------------|------------------------------------|
    | 0       | MODE    | 0x00C3      | MODE           | stores, or is an error if locked   |
    | 1       | PINS    | 0           | PINS           | stores                             |
    | 2       | SCRATCH | any value   | SCRATCH        | stores                             |
    | 3       | LOCK    | not locked  | 1 if locked    | locks, if the low byte is 0xA5     |
    | 4       | SET     |             | an error       | sets the bits of PINS that are 1   |
    | 5       | CLEAR   |             | an error       | clears the bits of PINS that are 1 |
    | 6, 7    |         |             | an error       | is an error                        |

    LOCK reads as 0 if not locked, and only a reset unlocks. For SET and CLEAR, "that are 1" means
    in `pwdata`.

    A write (`pwrite` high) takes effect at the end of its access cycle. In every register it uses
    the low byte of `pwdata` only if `pstrb[0]` is high, and the high byte only if `pstrb[1]` is.
    An error changes nothing. Neither errors nor reads depend on `pstrb`.

    In an access cycle, `pslverr` says whether the transfer is an error, and for a read that is not,
    `prdata` is the value read. Otherwise these two may have any value. The outputs `mode` and
    `pins` always show MODE and PINS.
    """,
    bench=Clocked(Registers, latency=0, stimulus=transfer, workload=shared_bus, cycles=2000),
    topics=["bus"],
)
