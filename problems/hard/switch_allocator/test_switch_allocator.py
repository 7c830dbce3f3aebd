from pytest_hwgen import Clocked, Problem

SPEC = """
    Match the four inputs of a crossbar to its four outputs with two rounds of iSLIP in each cycle.
    `request[4*i + j]` says that input i wants output j, and `match[4*i + j]` that they are matched.

    Each output has a grant pointer and each input an accept pointer, all 0 after reset. To choose
    with a pointer p is to take the first candidate in the order p, p + 1, p + 2, p + 3, modulo 4.

    Every cycle begins with nothing matched. A round has two steps:

    1. Each unmatched output chooses, with its grant pointer, among the unmatched inputs that want
       it, and grants that input.
    2. Each input that has grants chooses, with its accept pointer, among the outputs that granted
       it. The two are then matched.

    Both rounds use the pointers as they were at the start of the cycle. For each match of input i
    and output j made in the first round, the grant pointer of j becomes i + 1 and the accept
    pointer of i becomes j + 1, modulo 4, for the next cycle. No other pointer changes.
"""


def choose(candidates, pointer):
    return min(candidates, key=lambda candidate: (candidate - pointer) % 4, default=None)


class Allocator:
    def __init__(self):
        self.grant, self.accept = [0] * 4, [0] * 4

    def step(self, request):
        wanted = {divmod(bit, 4) for bit in range(16) if request >> bit & 1}
        first = self.round(wanted)
        second = self.round(
            {(i, j) for i, j in wanted if i not in first and j not in first.values()}
        )
        for i, j in first.items():
            self.grant[j], self.accept[i] = (i + 1) % 4, (j + 1) % 4
        return sum(1 << 4 * i + j for i, j in (first | second).items())

    def round(self, wanted):
        granted = [choose([i for i, to in wanted if to == j], self.grant[j]) for j in range(4)]
        return {
            i: choose([j for j in range(4) if granted[j] == i], self.accept[i])
            for i in range(4)
            if i in granted
        }


def traffic(rng):
    load = rng.choice([0.15, 0.4, 0.6, 0.85])
    yield {"request": sum((rng.random() < load) << bit for bit in range(16))}


def typical(rng):
    """Requests come at random, and most stay for a few cycles."""
    request = 0
    while True:
        for bit in range(16):
            request ^= (rng.random() < (0.35 if request >> bit & 1 else 0.12)) << bit
        yield {"request": request}


test_switch_allocator = Problem(
    spec=SPEC,
    bench=Clocked(
        Allocator,
        latency=(0, 2),
        after_reset={"match": 0},
        idle={"request": 0},
        assume=True,
        stimulus=traffic,
        workload=typical,
        cycles=2000,
    ),
    topics=["arbiter"],
)
