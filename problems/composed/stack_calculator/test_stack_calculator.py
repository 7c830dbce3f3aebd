from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

NOTHING, PUSH, DROP, DUPLICATE, SWAP, ADD, SUBTRACT, XOR = range(8)
NEEDS = [0, 0, 1, 1, 2, 2, 2, 2]


class Calculator:
    def __init__(self) -> None:
        self.stack: list[int] = []

    def step(self, op: int, literal: int) -> dict[str, int | None]:
        stack = self.stack
        error = len(stack) < NEEDS[op] or (op in (PUSH, DUPLICATE) and len(stack) == 5)
        outputs = {"top": stack[-1] if stack else None, "depth": len(stack), "error": error}
        if not error:
            y, x = [0, 0, *stack][-2:]
            results = [[], [literal], [], [x, x], [x, y], [y + x], [y - x], [y ^ x]][op]
            self.stack = stack[: len(stack) - NEEDS[op]] + [result % 256 for result in results]
        return outputs


def filling_and_draining(rng: Random) -> Iterator[dict[str, int]]:
    pushing = rng.choice([0.0, 0.3, 0.6])
    for _ in range(rng.randint(4, 16)):
        yield {"op": PUSH} if rng.random() < pushing else {}


test_stack_calculator = Problem(
    spec="""
    A calculator with a stack of up to five bytes, which is empty after reset. `depth` is the number
    of bytes and `top` the uppermost, both at the start of the cycle. While the stack is empty,
    `top` may have any value.

    `op` takes effect at the end of the cycle. Here X is the uppermost byte and Y the one below it.

    | `op` | Effect |
    |---|---|
    | 0 | none |
    | 1 | push `literal` |
    | 2 | remove X |
    | 3 | push a copy of X |
    | 4 | exchange X and Y |
    | 5 | replace both by Y + X, modulo 256 |
    | 6 | replace both by Y - X, modulo 256 |
    | 7 | replace both by Y XOR X |

    If the operation needs a byte that isn't there, or would push a sixth, it has no effect, and
    `error` is high in that same cycle.
    """,
    bench=Clocked(Calculator, latency=0, assume=True, stimulus=filling_and_draining),
    topics=["queue", "arithmetic"],
)
