from collections import deque
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

DEPTH = 8


class PacketFifo:
    def __init__(self) -> None:
        self.packets: deque[deque[int]] = deque()
        self.open: deque[int] = deque()
        self.spoiled = False

    def step(
        self, write: int, write_data: int, commit: int, drop: int, read: int
    ) -> dict[str, int | None]:
        full = sum(map(len, self.packets)) + len(self.open) == DEPTH
        oldest = self.packets[0] if self.packets else None
        self.spoiled |= bool(write and full)
        outputs = {
            "full": full,
            "empty": not oldest,
            "read_data": oldest[0] if oldest else None,
            "read_last": len(oldest) == 1 if oldest else None,
            "lost": commit and not drop and self.spoiled,
        }
        if read and oldest:
            oldest.popleft()
            if not oldest:
                self.packets.popleft()
        if write and not self.spoiled:
            self.open.append(write_data)
        if commit or drop:
            if self.open and not drop and not self.spoiled:
                self.packets.append(self.open)
            self.open, self.spoiled = deque(), False
        return outputs


def changing_rates(rng: Random) -> Iterator[dict[str, int]]:
    rates = {
        "write": rng.choice([0.3, 0.8, 1.0]),
        "commit": rng.choice([0.05, 0.25, 0.6]),
        "drop": rng.choice([0.0, 0.03, 0.15]),
        "read": rng.choice([0.0, 0.2, 0.6, 1.0]),
    }
    for _ in range(rng.randint(8, 40)):
        yield {port: rng.random() < rate for port, rate in rates.items()}


def packets(rng: Random) -> Iterator[dict[str, int]]:
    for left in reversed(range(rng.randint(1, 5))):
        bad = left == 0 and rng.random() < 0.1
        yield {"write": 1, "commit": left == 0 and not bad, "drop": bad, "read": rng.random() < 0.8}
    for _ in range(rng.randint(0, 10)):
        yield {"write": 0, "commit": 0, "drop": 0, "read": rng.random() < 0.8}


test_packet_fifo = Problem(
    spec="""
    A FIFO of eight bytes that shows a packet to its reader only once the packet is committed. Bytes
    that have been written but not yet committed form the open packet. After reset, the FIFO holds
    nothing and the open packet is not spoiled. Any combination of inputs may occur.

    These outputs show the state at the start of the cycle, whatever its inputs:

    - `full`: it holds eight bytes, counting those of the open packet.
    - `empty`: it holds no committed byte.
    - `read_data` is the oldest committed byte, and `read_last` says that this byte is the last of
      its packet. While `empty` is high, both may have any value.

    The inputs take effect at the end of the cycle:

    - `read` removes the oldest committed byte. It is ignored while `empty` is high.
    - `write` adds `write_data` to the open packet. But a write while `full` is high spoils the open
      packet instead, even if a byte is read in that cycle. A spoiled packet keeps the space of the
      bytes that it has, and further writes to it are ignored.
    - `commit` or `drop` ends the open packet, including any write of the same cycle, and a new,
      unspoiled one begins. With `drop` high, or if the packet is spoiled, its bytes are discarded.
      Otherwise they are committed. A packet without bytes leaves no trace.

    `lost` is high in a cycle in which `commit` is high, `drop` is low, and the packet is spoiled,
    whether by an earlier write or by that cycle's.
    """,
    bench=Clocked(
        PacketFifo, latency=0, assume=True, stimulus=changing_rates, workload=packets, cycles=2000
    ),
    topics=["queue"],
)
