"""Designs that hold data."""

from training import blocks
from training.families.base import Architectures, family
from training.nets import Net, Register, case, cat, either, mux


def _bank(data: Net, address: Net, write: Net) -> list[Net]:
    hits = blocks.decode(address, 1 << address.width)
    return [Register(data.width).takes(data, write & hit) for hit in hits]


def _pointer(width: int, enable: Net) -> Net:
    pointer = Register(width)
    return pointer.takes(pointer + 1, enable)


@family((2, 1), (3, 1))
def delay_line(data: Net, enable: Net) -> Architectures:
    pointer, stage = _pointer(data.width, enable), data
    for _ in range(1 << data.width):
        stage = Register(data.width).takes(stage, enable)
    return {"shift": stage, "circular buffer": case(pointer, _bank(data, pointer, enable))}


@family((4, 2), (8, 3))
def serialiser(word: Net, request: Net) -> Architectures:
    load, size = request.all(), word.width
    turning, held, index, hot = (
        Register(size),
        Register(size),
        Register(request.width),
        Register(size, 1),
    )
    turning.takes(mux(load, word, blocks.rotated(turning, size - 1)))
    held.takes(word, load)
    index.takes(mux(load, 0, index + 1))
    hot.takes(mux(load, 1, blocks.rotated(hot)))
    return {
        "shift": turning[0],
        "index": either("index", (held >> index)[0], case(index, list(held))),
        "one-hot": (held & hot).any(),
    }


@family((1, 2), (1, 3))
def deserialiser(bit: Net, valids: Net) -> Architectures:
    valid, size = valids.any(), 1 << valids.width
    index, shifting = _pointer(valids.width, valid), Register(size - 1)
    shifting.takes(cat(shifting[1:], bit), valid)
    full = valid & index.all()
    return {
        "shift": Register(size).takes(cat(shifting, bit), full),
        "addressed": Register(size).takes(cat(*_bank(bit, index, valid)[:-1], bit), full),
    }


@family((3, 2, 2, 1), (2, 3, 3, 1))
def register_file(data: Net, target: Net, source: Net, write: Net) -> Architectures:
    bank = _bank(data, target, write)
    return {
        "case": case(source, bank),
        "one-hot": blocks.one_hot_mux(blocks.decode(source, len(bank)), bank),
    }


@family((2, 1, 1), (3, 1, 1))
def return_stack(data: Net, push: Net, move: Net) -> Architectures:
    """It wraps round, so it is never full or empty."""
    top = Register(data.width)
    top.takes(mux(push, top + 1, top - 1), move)
    slots = [Register(data.width) for _ in range(1 << data.width)]
    for above, slot, below in zip([data, *slots[:-1]], slots, slots[1:] + slots[:1], strict=True):
        slot.takes(mux(push, above, below), move)
    return {"shift": slots[0], "pointer": case(top, _bank(data, top + 1, move & push))}


@family((4, 4), (9, 9))
def registered_comparison(a: Net, b: Net) -> Architectures:
    half = a.width // 2
    parts = (a[half:] < b[half:], a[half:].equals(b[half:]), a[:half] < b[:half])
    less, equal, low = (Register(1).takes(part) for part in parts)
    return {
        "register the result": Register(1).takes(a < b),
        "register the operands": Register(a.width).takes(a) < Register(b.width).takes(b),
        "register the halves": either("merge", less | equal & low, mux(equal, low, less)),
    }


@family((4, 3), (7, 4))
def peak_detector(sample: Net, clears: Net) -> Architectures:
    plain, chained = Register(sample.width), Register(sample.width)
    rising = blocks.less_by_chain(chained, sample)
    return {
        "operator": plain.takes(mux(clears.all(), 0, blocks.larger(plain, sample))),
        "chain": chained.takes(mux(clears.all(), 0, mux(rising, sample, chained))),
    }
