"""The streams that the bench plays."""

import random
import zlib
from random import choice, getrandbits, randint, randrange

from encoder import FIXED, Encoder, by_zlib, canonical, random_lengths, runs


def mixed(kinds, tokens=30, dictionary=None):
    """One block for each letter: stored, fixed or dynamic."""
    sizes = (0, 0, 0, randint(1, 7), randint(8, 60), 32768)
    encoder = Encoder(choice(sizes) if dictionary is None else dictionary)
    for number, kind in enumerate(kinds, 1):
        final, count = number == len(kinds), randint(0, tokens)
        if kind == "s":
            encoder.stored(choice((0, count, count)), final)
        elif kind == "f":
            encoder.fixed(encoder.tokens(count), final)
        else:
            encoder.dynamic(encoder.tokens(tokens), final)
    return encoder.stream(f"blocks of the types {kinds}", trailing=choice((0, 0, 1, 6, 23)))


def cut_short(kinds, tokens=12):
    whole = mixed(kinds, tokens)
    size = len(whole.data) - len(_unused(whole))
    kept = choice((size - 1, randint(1, size - 1)))
    return by_zlib(f"{whole.name}, cut short", whole.data[:kept], whole.dictionary)


def _unused(stream):
    decoder = zlib.decompressobj(-15, stream.dictionary)
    decoder.decompress(stream.data)
    return decoder.unused_data


def compressed():
    words = [random.randbytes(randint(1, 7)) for _ in range(25)]
    text = bytes(byte & 0x6F for word in random.choices(words, k=260) for byte in word)
    compressor = zlib.compressobj(9, wbits=-15, zdict=text[:100])
    data = compressor.compress(text[100:900]) + compressor.flush(zlib.Z_SYNC_FLUSH)
    data += compressor.compress(text[900:950]) + compressor.flush()
    return by_zlib("text that zlib compressed", data, text[:100])


def _started(dictionary=0):
    encoder = Encoder(dictionary)
    encoder.fixed(encoder.tokens(randint(0, 6)))
    return encoder


def quick_faults():
    encoder = _started()
    encoder.put(6 | getrandbits(1), 3)
    yield encoder.stream("block type 3", 1, choice((0, 9)))
    encoder = _started()
    encoder.stored(5, getrandbits(1), damage=1 << randrange(32))
    yield encoder.stream("a wrong NLEN", 1)
    main, side = map(canonical, FIXED)
    for symbols in ([main[286]], [main[287]], [main[258], side[30]], [main[257], side[31]]):
        encoder = Encoder(choice((0, 32768)))
        encoder.fixed(encoder.tokens(5), getrandbits(1), end=False)
        for code in symbols:
            encoder.put(*code)
        yield encoder.stream("a symbol that is not allowed", 3, randint(4, 20))
    for dictionary in (0, 0, 3, 2000, 32700):
        encoder = Encoder(dictionary)
        encoder.stored(choice((0, 6)))
        tokens = encoder.tokens(choice((0, 4)), lengths=(5,))
        if encoder.history:
            tokens.append(encoder.add((4, len(encoder.history))))
        encoder.fixed([*tokens, (3, len(encoder.history) + 1), 7], 1)
        yield encoder.stream("a distance that is one too far", 4)
    for literals, distances in ((choice((287, 288)), 30), (286, choice((31, 32)))):
        encoder = _started()
        main = random_lengths({0, 1, 256}, literals, 15)
        encoder.header(main, random_lengths({0, 1}, distances, 15))
        yield encoder.stream("too many code lengths", 2, 8)
    for change in (1, -1):

        def spoil(lengths, change=change):
            longest = lengths.index(max(lengths))
            lengths[longest] = lengths[longest] - 1 if change < 0 else 0

        encoder = _started()
        encoder.header(random_lengths({*range(9), 256}, 257, 15), [1, 1], spoil=spoil)
        yield encoder.stream("a bad code-length code", 2, 8)
    encoder, main = _started(), random_lengths({7, 9, 256}, 257, 15)
    encoder.header(main, [1, 1], sequence=[(16, 0, 2), *runs([*main[3:], 1, 1])])
    yield encoder.stream("a repeat with nothing before it", 2, 8)


def slow_faults():
    """Each of these costs a whole dynamic header."""

    def bad_header(name, main, side, sequence=None):
        encoder = _started()
        encoder.header(main, side, sequence=sequence)
        return encoder.stream(name, 2, 12)

    def code(symbols, size, change=0):
        lengths = random_lengths(symbols, size, 14)
        lengths[lengths.index(max(lengths))] += change
        return lengths

    some, good = {*random.sample(range(256), 30), 256}, [1, 1]
    yield bad_header("an incomplete literal/length code", code(some, 257, 1), good)
    yield bad_header("an over-subscribed literal/length code", code(some, 257, -1), good)
    yield bad_header("an incomplete distance code", code(some, 257), choice(([0, 2], [2, 2])))
    yield bad_header("an over-subscribed distance code", code(some, 257), code(range(20), 20, -1))
    yield bad_header("no code for the end of a block", code(some - {256}, 258), good)
    main = code(some, 257)
    overrun = [*runs(main + good), (17, 1, 3)]
    yield bad_header("a run that is one too long", main, [*good, 0, 0, 0], overrun)

    encoder = _started(9)
    encoder.header([0] * 256 + [1], [0])
    encoder.put(0, 1)  # a block that is legal, and then one whose match has no distance code
    encoder.header([0] * 256 + [1, 1], side := choice(([0], [1])), 1)
    encoder.put(1 | (1 if side[0] else getrandbits(1)) << 1, 2)
    yield encoder.stream("a distance that has no code", 3, 6)
    encoder = _started()
    encoder.header([0] * 256 + [1], [1], 1)
    encoder.put(1, 1)
    yield encoder.stream("a literal that has no code", 3, 6)


def crossing_run():
    """One run holds the last literal/length lengths and all the distance lengths."""
    encoder, main = Encoder(8), [2] + [0] * 255 + [2, 2, 2]
    encoder.header(main, [2] * 4, 1, [*runs(main[:257]), (16, 3, 2)])
    encoder.add((4, 4))
    for code in (canonical(main)[258], canonical([2] * 4)[3], canonical(main)[256]):
        encoder.put(*code)
    encoder.fixed([], end=False)  # bits to discard
    return encoder.stream("a run from one alphabet into the other")


def single_distance():
    encoder = Encoder(6)
    encoder.dynamic([encoder.add(token) for token in ((9, 5), 1, (258, 6))], 1, spare=0)
    return encoder.stream("a single distance code")


def timed():
    encoder = Encoder(32768)
    encoder.fixed(encoder.tokens(200, 0.7, (3, 4, 4, 8), (3, 8, 16, 24, 40)), 1)
    yield encoder.stream("short matches from close by")
    encoder = Encoder(32768)
    encoder.fixed(encoder.tokens(150, 0.9, (4, 4, 8, 16), (32768,)), 1)
    yield encoder.stream("short matches from far back")
    encoder = Encoder(40)
    encoder.fixed([encoder.add((randint(30, 60), distance)) for distance in range(1, 41)], 1)
    yield encoder.stream("a long match at each small distance")
    encoder = Encoder()
    for _ in range(20):
        encoder.stored(randint(0, 9))
        encoder.fixed(encoder.tokens(2))
    encoder.stored(1100, 1)
    yield encoder.stream("small blocks, and a long stored one")
    encoder = Encoder(32768)
    encoder.dynamic(encoder.tokens(350, 0.15, (3, 12, 12, 258)), 1, spare=286)
    yield encoder.stream("a dynamic block")


def _longest_codes(name, matches):
    """More tokens than a header is allowed cycles, and each of their codes has 15 bits."""
    encoder = Encoder(32768)
    main = [15] * 253 + [1, 2, 3] + [15] * 3 + [4, 5, 6, 7]
    side = [*range(1, 12), 0, 0, 0] + [15] * 16
    tokens = [
        encoder.add((randint(3, 4), randint(129, 32768)) if matches else randrange(253))
        for _ in range(850)
    ]
    encoder.dynamic(tokens, 1, lengths=(main, side))
    return encoder.stream(name)


def one_cost_each():
    """Each stream repeats one item, so that time saved on others can't hide a slow one."""
    yield _longest_codes("literals with codes of 15 bits", matches=False)
    yield _longest_codes("short matches with codes of 15 bits", matches=True)
    encoder = Encoder()
    main, side = random_lengths(range(286), 286, 15), random_lengths(range(30), 30, 15)
    encoder.header(main, side, 1, [(length, 0, 0) for length in main + side])
    encoder.put(*canonical(main)[256])
    yield encoder.stream("a dynamic header without runs, and an empty block")
    encoder = Encoder()
    encoder.fixed(encoder.tokens(80, 0), 1)
    yield encoder.stream("literals of the fixed code")
    encoder = Encoder()
    for number in range(50):
        encoder.fixed([], number == 49)
    yield encoder.stream("empty fixed blocks")
    encoder = Encoder()
    for number in range(50):
        encoder.stored(choice((0, 3, 4, 4)), number == 49)
    yield encoder.stream("tiny stored blocks")


def wrapping():
    """More output than the window holds, from matches that reach across all of it."""
    encoder = Encoder(choice((300, 32768)))
    tokens = []
    while len(encoder.history) - len(encoder.dictionary) < 33300:
        farthest = min(len(encoder.history), 32768)
        distance = choice((farthest, farthest - randint(1, 24), randint(1, farthest)))
        tokens += [encoder.add((randint(200, 258), distance)), encoder.add(getrandbits(8))]
    encoder.fixed(tokens + encoder.tokens(30, 0.9), 1)
    return encoder.stream("a stream that is longer than the window")
