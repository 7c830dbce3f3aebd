from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

FARTHEST = 0x1549


def encode(message: int) -> int:
    bits = [0, 0, *(message >> t & 1 for t in range(8))]
    pairs = [(bits[t + 2] ^ bits[t + 1] ^ bits[t], bits[t + 2] ^ bits[t]) for t in range(8)]
    return sum((even + 2 * odd) << 2 * t for t, (even, odd) in enumerate(pairs))


CODE = [encode(message) for message in range(64)]


def decode(received: int) -> dict[str, int]:
    distance, message = min(((received ^ code).bit_count(), m) for m, code in enumerate(CODE))
    return {"message": message, "distance": distance}


def any_word(rng: Random) -> Iterator[dict[str, int]]:
    yield {"received": rng.getrandbits(16)}
    yield {"received": rng.choice(CODE) ^ rng.getrandbits(16) & rng.getrandbits(16)}
    yield {"received": rng.choice(CODE) ^ rng.choice([FARTHEST, rng.getrandbits(6)])}


def noisy_channel(rng: Random) -> Iterator[dict[str, int]]:
    yield {"received": rng.choice(CODE) ^ sum(1 << i for i in range(16) if rng.random() < 0.05)}


test_viterbi_decoder = Problem(
    spec="""
    Decode one block of a rate-1/2 convolutional code with constraint length 3.

    Let m[t] be bit t of a six-bit message, and 0 for t below 0 or above 5. For t = 0 to 7, bit 2t
    of the message's codeword is m[t] XOR m[t - 1] XOR m[t - 2], and bit 2t + 1 is m[t] XOR m[t -
    2].

    `message` is the message whose codeword differs from `received` in the fewest bits, and
    `distance` is the number of those bits. Of several such messages, it is the one that is least as
    an unsigned number. `received` can have any value.
    """,
    bench=Stream(
        decode,
        assume=True,
        stimulus=any_word,
        workload=noisy_channel,
        max_latency=20,
        transfers=360,
    ),
    topics=["ecc"],
)
