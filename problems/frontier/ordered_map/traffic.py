"""Generators of commands. Each looks at the model to choose its next key."""

import random

from model import TOP_KEY, Command, Op

MARGIN = 0x1000
"""The keys at each end of the range that are left for later puts."""


def command(op, key=None):
    key = random.getrandbits(16) if key is None else key
    return Command(op, key, random.getrandbits(16))


def repeat(op, count):
    return (command(op) for _ in range(count))


def key_at(model, share):
    """The key that has this share of the map below it."""
    return model.keys[min(int(share * len(model.keys)), len(model.keys) - 1)]


def new_key_at(model, share):
    """An absent key, as near to that place in the order as there is one."""
    key, step = key_at(model, share), random.choice((-1, 1))
    while key in model.values:
        key = (key + step) & TOP_KEY
    return key


def extremes():
    """Entries that a design might mistake for an empty word."""
    for op in Op:
        if op != Op.PUT:
            yield command(op)
    for key in (0, TOP_KEY):
        yield command(Op.GET, key)
        yield Command(Op.PUT, key, key)
        yield from (command(op, k) for op in (Op.GET, Op.NEXT) for k in (0, 1, TOP_KEY))


def near_misses():
    """Looks for keys that differ from a stored one in a single bit."""
    key = random.getrandbits(16)
    yield command(Op.PUT, key)
    for bit in range(16):
        yield command(Op.GET, key ^ 1 << bit)


def mixed(model, count, ops=tuple(Op), share=random.random):
    for _ in range(count):
        op = random.choice(ops)
        if not model.keys or random.random() < 0.15:
            yield command(op)
        elif random.random() < (0.25 if op == Op.PUT else 0.7):
            yield command(op, key_at(model, share()))
        else:
            yield command(op, new_key_at(model, share()))


def outward(model, count, upward, planned=200):
    """New least and greatest keys, in dense clusters with wide spaces between them.

    `upward` is the share of greatest keys. The spaces leave keys for `planned` entries.
    """
    start = MARGIN + int((1 - upward) * (TOP_KEY - 2 * MARGIN))
    for left in range(planned, planned - count, -1):
        low, high = (model.keys[0], model.keys[-1]) if model.keys else (start, start)
        up = random.random() < upward
        space = (TOP_KEY - high if up else low) - MARGIN
        step = random.randint(1, 3)
        if random.random() < 0.3 and space > 0:
            step += random.randint(0, 6 * space // (left + 60))
        yield command(Op.PUT, min(high + step, TOP_KEY) if up else max(low - step, 0))


def churn(model, pairs, deletes=random.random, puts=random.random):
    for _ in range(pairs):
        yield command(Op.DELETE, key_at(model, deletes()))
        yield command(Op.PUT, new_key_at(model, puts()))


def around(share, spread=0.03):
    return lambda: random.uniform(share - spread, share + spread)


def top_up(model):
    while model.room:
        yield command(Op.PUT, new_key_at(model, random.random()))


def slide(model, count, upward, batch=1):
    """A timer queue: `batch` pops at one end, and then as many puts beyond the other."""
    for _ in range(count):
        yield from repeat(Op.POP_MIN if upward else Op.POP_MAX, batch)
        yield from outward(model, batch, upward)
