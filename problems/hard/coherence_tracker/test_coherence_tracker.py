from pytest_hwgen import Clocked, Problem

SPEC = """
    A MOESI directory that tracks four lines in the caches of four cores. Each core has each line
    in one of the states I = 0, S = 1, E = 2, O = 3 and M = 4. All are I after reset.

    With `in_valid` high, `core` makes the request `op` for `line`, which sees the effects of all
    earlier requests. "The others" are the three other cores' states for that line.

    | `op` | Effect |
    |---|---|
    | 0, read | If the core is in I: it goes to E if all the others are I, and to S otherwise |
    | 1, write | The core goes to M, and the others to I |
    | 2, evict | The core goes to I. No other core's state changes |
    | 3, clean | Any core in M goes to E, and any in O goes to S, whichever core asks |

    A read by a core in I also moves any other from M to O, and from E to S. A read by a core in
    another state changes nothing.

    `out_valid` is `in_valid`; while it is low the other outputs are ignored. Bit c of `supplier`
    and `invalidate` stands for core c.

    - `state` is the requesting core's state after the request.
    - A read or write by a core in I needs data. It comes from the core that was in M or O or,
      failing that, the lowest-numbered core that was not in I. `supplier` has that core's bit set.
      If there is no such core, `memory_read` is 1.
    - `invalidate` has the bits of the other cores that a write takes out of a state other than I.
    - `memory_write` is 1 for an evict by a core in M or O, and for a clean that changes a state.

    In all other cases these bits are 0.
"""


class Directory:
    def __init__(self):
        self.lines = ["IIII"] * 4

    def step(self, in_valid, op, core, line):
        out = {"state": 0, "supplier": 0, "invalidate": 0, "memory_read": 0, "memory_write": 0}
        if not in_valid:
            return dict.fromkeys(out) | {"out_valid": 0}
        old = self.lines[line]
        holders = [c for c in range(4) if old[c] != "I"]
        if op < 2 and old[core] == "I":
            sources = [c for c in holders if old[c] in "MO"] + holders
            out |= {"supplier": 1 << sources[0]} if sources else {"memory_read": 1}
        new = list(old)
        if op == 0 and old[core] == "I":
            new = list(old.replace("M", "O").replace("E", "S"))
            new[core] = "S" if holders else "E"
        elif op == 1:
            new = ["M" if c == core else "I" for c in range(4)]
            out["invalidate"] = sum(1 << c for c in holders if c != core)
        elif op == 2:
            new[core], out["memory_write"] = "I", old[core] in "MO"
        elif op == 3:
            new = list(old.replace("M", "E").replace("O", "S"))
            out["memory_write"] = new != list(old)
        self.lines[line] = "".join(new)
        return out | {"out_valid": 1, "state": "ISEOM".index(new[core])}


def traffic(rng):
    line, weights = rng.randrange(4), rng.choice([[5, 1, 2, 1], [3, 1, 6, 1], [2, 2, 1, 1]])
    for _ in range(rng.randint(1, 16)):
        yield {"in_valid": 1, "op": rng.choices(range(4), weights)[0], "line": line}


def typical(rng):
    yield {"in_valid": 1, "op": rng.choices(range(4), [12, 4, 3, 1])[0]}


test_coherence_tracker = Problem(
    spec=SPEC,
    bench=Clocked(
        Directory,
        latency=(1, 3),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=traffic,
        workload=typical,
        cycles=2000,
    ),
    topics=["cache", "fsm"],
)
