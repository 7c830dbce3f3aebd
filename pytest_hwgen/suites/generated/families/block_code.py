"""Encoders and decoders for a drawn linear code, with bursts and a hint at a weak bit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from random import Random

from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec

_HINT_WIDTH = 4


@dataclass(frozen=True)
class _Code:
    groups: list[list[int]]
    """The positions in each parity group. The first is its check bit, which is in no other."""
    parities: list[int]
    data: list[int]
    """The position of each data bit."""
    repairs: list[str]
    """What a decoder tries, in order. An encoder has none."""
    statuses: dict[str, int]

    @property
    def length(self) -> int:
        return len(self.groups) + len(self.data)

    @cached_property
    def words(self) -> dict[int, int]:
        """Every valid word, with the data that it carries."""
        return {_encoded(self, data)["word"]: data for data in range(2 ** len(self.data))}


def draft(dice: Dice, level: Level) -> Draft:
    c = _draw(dice, level)
    if not c.repairs:
        pins = [pin_in("data message", len(c.data)), pin_out("word codeword", c.length)]
        bench = Combinational(partial(_encoded, c))
        return Draft("ecc_encoder parity_encoder", "coding", pins, _spec(c), bench, _encoder(c))
    pins = [pin_in("word received codeword", c.length)]
    pins += [pin_in("hint weak_bit", _HINT_WIDTH)] * ("hinted" in c.repairs)
    pins += [pin_out("data message", len(c.data)), pin_out("status outcome", 3)]

    def damaged(rng: Random) -> Iterator[dict[str, int]]:
        word = _encoded(c, rng.getrandbits(len(c.data)))["word"]
        for _ in range(rng.choice([0, 1, 1, 2, 3])):
            word ^= rng.choice([1, 1, 3]) << rng.randrange(c.length)
        yield {"word": word}

    bench = Combinational(partial(_decoded, c), stimulus=damaged)
    return Draft("ecc_decoder corrector", "coding", pins, _spec(c), bench, _decoder(c))


def _draw(dice: Dice, level: Level) -> _Code:
    checks = dice.between(*((4, 5), (5, 5), (6, 7))[level])
    length = dice.between(14, 16) if level is Level.HARD else checks + dice.between(7, 10)
    repairs = [[], ["single"], ["single", *dice.shuffled(["adjacent", "hinted"])]][level]
    # With odd weights, no double error looks like a single one.
    weights = (3, 5) if level is Level.HARD else (2, 3, 4)
    allowed = [column for column in range(2**checks) if column.bit_count() in weights]
    units = [1 << row for row in range(checks)]
    while True:
        columns = dice.shuffled(units + dice.some(allowed, length - checks))
        distinct = len({left ^ right for left, right in pairwise(columns)}) == length - 1
        shared = all(sum(bool(column & unit) for column in columns) > 2 for unit in units)
        if shared and (distinct or "adjacent" not in repairs):
            break
    data = [place for place, column in enumerate(columns) if column not in units]
    groups = [[columns.index(u), *(place for place in data if columns[place] & u)] for u in units]
    statuses = dict(zip(["valid", *repairs, "failed"], dice.shuffled(range(8)), strict=False))
    parities = [dice.bits(1) for _ in units]
    return _Code(groups, parities, data[:: dice.pick([1, 1, -1])], repairs, statuses)


def _spec(c: _Code) -> list[str]:
    definition = [
        prose.text(
            f"<<An error-correcting code has words of {c.length} bits.|A memory protects its data",
            f"with a {c.length}-bit code.>> Bit 0 is the least significant. A word carries",
            f"{len(c.data)} data bits: from data bit 0 upwards, they are its bits",
            f"{prose.listed(c.data)}. A word is valid if all of these hold:",
        ),
        prose.bullets(
            f"bits {prose.listed(sorted(group))} hold an {('even', 'odd')[parity]} number of ones"
            for group, parity in zip(c.groups, c.parities, strict=True)
        ),
    ]
    if not c.repairs:
        return [*definition, "`word` is the one valid word that carries `data`."]
    repairs = {
        "single": "exactly one bit",
        "adjacent": f"two neighbouring bits, i and i + 1 for some i from 0 to {c.length - 2},",
        "hinted": "bit number `hint` together with exactly one other bit",
    }
    beyond = f"This never applies if `hint` is {c.length} or more." * (c.length < 2**_HINT_WIDTH)
    return [
        *definition,
        "The module decodes `word`, which may be damaged. The first case that applies decides:",
        prose.numbered(
            [
                f"It is valid. `status` is {c.statuses['valid']}.",
                *(
                    f"<<Inverting|Flipping>> {repairs[name]} makes it valid. `status` is "
                    f"{c.statuses[name]}. {beyond * (name == 'hinted')}"
                    for name in c.repairs
                ),
                f"None of those applies. `status` is {c.statuses['failed']}.",
            ]
        ),
        prose.text(
            "Within a case, the code allows at most one repair. `data` is the data that the",
            "repaired word carries. In the first and the last case, it is the data in `word` as it",
            "stands.",
        ),
    ]


def _encoded(c: _Code, data: int) -> dict[str, int]:
    word = sum((data >> bit & 1) << place for bit, place in enumerate(c.data))
    for group, parity in zip(c.groups, c.parities, strict=True):
        if sum(word >> place & 1 for place in group) % 2 != parity:
            word |= 1 << group[0]
    return {"word": word}


def _decoded(c: _Code, word: int, hint: int = 0) -> dict[str, int]:
    """Tries every repair, and knows nothing of syndromes."""
    n = c.length
    flips = {
        "valid": [0],
        "single": [1 << place for place in range(n)],
        "adjacent": [3 << place for place in range(n - 1)],
        "hinted": [1 << hint | 1 << place for place in range(n) if place != hint and hint < n],
    }
    for name in ("valid", *c.repairs):
        for flip in flips[name]:
            if word ^ flip in c.words:
                return {"data": c.words[word ^ flip], "status": c.statuses[name]}
    data = sum((word >> place & 1) << bit for bit, place in enumerate(c.data))
    return {"data": data, "status": c.statuses["failed"]}


def _parity(terms: list[str], odd: int) -> str:
    return f"~({' ^ '.join(terms)})" if odd else " ^ ".join(terms)


def _encoder(c: _Code) -> Lines:
    bits = {place: f"data[{bit}]" for bit, place in enumerate(c.data)}
    for (check, *rest), odd in zip(c.groups, c.parities, strict=True):
        bits[check] = _parity([bits[place] for place in rest], odd)
    return [f"assign word[{place}] = {bits[place]};" for place in range(c.length)]


def _decoder(c: _Code) -> Lines:
    n, r = c.length, len(c.groups)
    columns = [sum(1 << row for row in range(r) if p in c.groups[row]) for p in range(n)]

    def matches(name: str, subject: str, patterns: list[int]) -> Lines:
        tests = [f"{subject} == {r}'b{pattern:0{r}b}" for pattern in reversed(patterns)]
        return [GAP, f"wire [{len(patterns) - 1}:0] {name} = {rtl.joined(tests)};"]

    lines: list[Lines] = [rtl.logic(r, "syndrome"), rtl.logic(n, "flips"), GAP]
    for row, (group, odd) in enumerate(zip(c.groups, c.parities, strict=True)):
        terms = [f"word[{place}]" for place in sorted(group)]
        lines.append(f"assign syndrome[{row}] = {_parity(terms, odd)};")
    lines.append(matches("single", "syndrome", columns))
    if "adjacent" in c.repairs:
        lines.append(matches("adjacent", "syndrome", [a ^ b for a, b in pairwise(columns)]))
    if "hinted" in c.repairs:
        arms = [
            (dec(_HINT_WIDTH, place), f"rest = syndrome ^ {r}'b{column:0{r}b};")
            for place, column in enumerate(columns)
        ]
        arms += [("default", "rest = '0;")] * (n < 2**_HINT_WIDTH)
        lines += [GAP, rtl.logic(r, "rest"), rtl.comb(rtl.case("hint", arms))]
        lines.append(matches("hinted", "rest", columns))
    flips = {
        "single": "single",
        "adjacent": "{adjacent, 1'b0} | {1'b0, adjacent}",
        "hinted": f"hinted | ({dec(n, 1)} << hint)",
    }

    def outcome(name: str) -> Lines:
        return [f"flips = {flips.get(name, dec(n, 0))};", f"status = {dec(3, c.statuses[name])};"]

    cases = [(f"syndrome == {dec(r, 0)}", outcome("valid"))]
    cases += [(f"|{name}", outcome(name)) for name in c.repairs]
    return [
        lines,
        rtl.comb(rtl.chain([*cases, ("", outcome("failed"))])),
        f"wire [{n - 1}:0] repaired = word ^ flips;",
        f"assign data = {rtl.joined(f'repaired[{place}]' for place in reversed(c.data))};",
    ]
