from pytest_hwgen import Clocked, Problem

SPEC = """
    A stable priority queue of up to five items, each a key and its data. It is empty after reset.
    An item ranks before another if its key is smaller, unsigned, or if the keys are equal and it
    was pushed earlier. In each cycle these happen in order:

    1. If `pop` is high and the queue is not empty, the first-ranked item is removed. `out_valid` is
       then high, with the item on `out_key` and `out_data`. Otherwise `out_valid` is low and those
       two are ignored.
    2. If `push` is high, the item of `key` and `data` is added.
    3. If there are now six items, the last-ranked one is discarded, which may be the new one.
       `dropped` is high exactly if this happens.
"""


class Queue:
    def __init__(self):
        self.items = []

    def step(self, push, key, data, pop):
        out_key, out_data = self.items.pop(0) if pop and self.items else (None, None)
        items = sorted(self.items + [(key, data)] * push, key=lambda item: item[0])
        self.items = items[:5]
        return {
            "out_valid": out_key is not None,
            "out_key": out_key,
            "out_data": out_data,
            "dropped": len(items) > 5,
        }


def traffic(rng):
    pushing, popping = rng.choice([(0.9, 0.2), (0.6, 0.6), (0.2, 0.8), (0.9, 0.8)])
    home = rng.choice([0, 63, rng.getrandbits(6), rng.getrandbits(6)])
    for _ in range(rng.randint(6, 20)):
        yield {
            "push": rng.random() < pushing,
            "pop": rng.random() < popping,
            "key": rng.choice([home, home ^ 1 << rng.randrange(6), rng.getrandbits(6)]),
            "data": rng.getrandbits(8),
        }


def typical(rng):
    yield {"push": rng.random() < 0.55, "pop": rng.random() < 0.55}


test_priority_queue = Problem(
    spec=SPEC,
    bench=Clocked(
        Queue,
        latency=(0, 2),
        after_reset={"out_valid": 0, "dropped": 0},
        idle={"push": 0, "pop": 0},
        assume=True,
        stimulus=traffic,
        workload=typical,
        cycles=2000,
    ),
    topics=["queue"],
)
