"""Fixed-point datapaths: a tree of operations, each with its own rounding and overflow rule."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines

_INPUTS = ("a sample", "b gain", "c bias", "d trim", "e drift")
_ROUNDINGS = {
    "floor": "<<towards minus infinity|down, towards minus infinity>>",
    "ceiling": "towards plus infinity",
    "zero": "towards zero",
    "half_up": "to the nearest, with ties towards plus infinity",
    "half_away": "to the nearest, with ties away from zero",
    "half_even": "to the nearest, with ties to the even multiple",
}
_FORMULAS = {
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "distance": "abs({0} - {1})",
    "larger": "max({0}, {1})",
    "smaller": "min({0}, {1})",
    "blend": "{0} + {k} * {1}",
    "scale": "{k} * {0}",
}
_MEMORY = "past"


@dataclass(frozen=True)
class _Value:
    name: str
    width: int
    fraction: int
    signed: bool = True

    @property
    def span(self) -> tuple[int, int]:
        """The least and the greatest code."""
        least = -(2 ** (self.width - 1)) if self.signed else 0
        return least, least + 2**self.width - 1


@dataclass(frozen=True)
class _Step:
    operation: str
    operands: list[_Value]
    eighths: int
    """The constant factor, times 8."""
    result: _Value
    rounding: str
    """Empty if the result is exact."""
    overflow: str
    """`wrap`, `saturate`, `symmetric`, or empty if the result always fits."""


@dataclass(frozen=True)
class _Datapath:
    inputs: list[_Value]
    steps: list[_Step]
    remembered: _Value | None
    flags: bool


def draft(dice: Dice, level: Level) -> Draft:
    d = _draw(dice, level)
    pins = [pin_in(names, v.width, v.signed) for names, v in zip(_INPUTS, d.inputs, strict=False)]
    pins += [pin_out("y result value", d.steps[-1].result.width, signed=True)]
    pins += [pin_out("clipped overflow ovf")] * d.flags
    latency = dice.between(2, 3 + 2 * level)
    model = partial(_Model, d) if d.remembered else partial(_outputs, d)
    bench = Stream(model, max_latency=latency, max_interval=dice.pick([1, 2, latency + 1]))
    return Draft("datapath fixed_calc dsp_stage", "dsp", pins, _spec(d), bench, _rtl(d))


def _draw(dice: Dice, level: Level) -> _Datapath:
    inputs = [
        _Value(names.split()[0], width := dice.between(5, 7), width - dice.between(1, 3), signed)
        for names in _INPUTS[: (2, dice.between(3, 4), 5)[level]]
        for signed in [dice.chance(0.7)]
    ]
    # Each value is used once, so the ends of every range can be reached.
    unused, steps = dice.shuffled(inputs), list[_Step]()
    remembered = _Value(_MEMORY, 7, dice.between(3, 4)) if level is Level.HARD else None
    if remembered:
        unused.insert(dice.between(0, len(unused)), remembered)
    scale_at = dice.between(0, len(unused) - 1)
    while len(unused) > 1 or len(steps) <= scale_at:
        binary = ["add", "subtract", "distance", "blend"]
        binary += ["multiply"] * 2 * all(step.operation != "multiply" for step in steps)
        if all(value in inputs for value in unused[:2]):  # a step's result might never win
            binary += ["larger", "smaller"]
        if remembered and len(unused) == 2 and len(steps) > scale_at:
            binary = ["blend"]  # which has at least the fraction bits that are remembered
        operation = "scale" if len(steps) == scale_at else dice.pick(binary)
        operands = [unused.pop(0) for _ in range(1 if operation == "scale" else 2)]
        name, last = f"t{len(steps) + 1}", not unused and len(steps) >= scale_at
        steps.append(_step(dice, operation, operands, name, remembered if last else None))
        unused.append(steps[-1].result)
    flags = level > Level.EASY and any(step.overflow for step in steps)
    return _Datapath(inputs, steps, remembered, flags)


def _step(
    dice: Dice, operation: str, operands: list[_Value], name: str, like: _Value | None
) -> _Step:
    eighths = dice.pick([-1, 1]) * (2 * dice.between(1, 9) + 1)
    exact, least, most = _exact_range(operation, operands, eighths)
    needed = max(most, -least - 1).bit_length() + 1
    if like:
        fraction, width = like.fraction, like.width
    else:
        fraction = max(exact - max(dice.between(0, 2), needed - 8), min(exact, 1))
        width = max(needed - (exact - fraction) - dice.between(0, 1), 4)
    scale, top = 2.0 ** (fraction - exact), 2 ** (width - 1)
    fits = -top <= least * scale and most * scale <= top - 1
    overflow = "" if fits else dice.pick(["saturate", "saturate", "symmetric", "wrap"])
    rounding = dice.pick(list(_ROUNDINGS)) if fraction < exact else ""
    return _Step(operation, operands, eighths, _Value(name, width, fraction), rounding, overflow)


def _exact_range(operation: str, operands: list[_Value], eighths: int) -> tuple[int, int, int]:
    """The fraction bits of the exact result, and bounds on its code."""
    first, last = operands[0], operands[-1]
    fraction = {
        "multiply": first.fraction + last.fraction,
        "scale": first.fraction + 3,
        "blend": max(first.fraction, last.fraction + 3),
    }.get(operation, max(first.fraction, last.fraction))
    corners = [
        int(_OPERATIONS[operation](x / 2**first.fraction, y / 2**last.fraction, eighths / 8) * unit)
        for unit in [2**fraction]
        for x in first.span
        for y in last.span
    ]
    return fraction, min(0, *corners), max(corners)


def _spec(d: _Datapath) -> list[str]:
    def shown(value: _Value) -> str:
        return f"`{value.name}`" if value in d.inputs else value.name.upper()

    def form(value: _Value) -> str:
        kind = "<<signed|two's complement>>" if value.signed else "unsigned"
        return f"{kind}, with {value.width} bits and F = {value.fraction}"

    def words(step: _Step) -> str:
        formula = _FORMULAS[step.operation].format(
            *map(shown, step.operands),
            k=f"({step.eighths / 8})" if step.eighths < 0 else step.eighths / 8,
        )
        least, most = step.result.span
        overflow = {
            "": "",
            "wrap": "On overflow, <<the code wraps|only the low bits of the code are kept>>.",
            "saturate": f"The code <<saturates to|is clamped to>> the range {least} to {most}.",
            "symmetric": f"The code <<saturates to|is clamped to>> the range {-most} to {most}.",
        }[step.overflow]
        rounding = f"Round {_ROUNDINGS[step.rounding]}." if step.rounding else ""
        name = shown(step.result)
        return f"{name} = {formula}. {name} is {form(step.result)}. {rounding} {overflow}"

    last = shown(d.steps[-1].result)
    return [
        prose.text(
            "<<The module is a fixed-point datapath.|Compute a fixed-point function of each",
            "input.>> A number with F fraction bits stands for its integer code divided by 2 "
            "to the power F.",
            "The inputs are:",
        ),
        prose.bullets(f"`{value.name}`: {form(value)}" for value in d.inputs),
        prose.text(
            "Each step below first computes its formula exactly, on the real values. Where it says",
            "so, it then rounds to a multiple of its own least significant bit, and after that",
            "deals with overflow. Where it says nothing, nothing is lost.",
        ),
        prose.numbered(map(words, d.steps)),
        prose.text(
            f"`y` is the code of {last}.",
            f"PAST is the value of {last} for the previous input, or 0 for the first input after a "
            "reset." * bool(d.remembered),
            "`clipped` is 1 if, for this input, wrapping or clamping changed the rounded value in "
            "any step, and 0 if not." * d.flags,
        ),
    ]


# The values are small multiples of a power of two, so floats hold them exactly.
_OPERATIONS: dict[str, Callable[[float, float, float], float]] = {
    "add": lambda x, y, k: x + y,
    "subtract": lambda x, y, k: x - y,
    "multiply": lambda x, y, k: x * y,
    "distance": lambda x, y, k: abs(x - y),
    "larger": lambda x, y, k: max(x, y),
    "smaller": lambda x, y, k: min(x, y),
    "blend": lambda x, y, k: x + k * y,
    "scale": lambda x, y, k: k * x,
}
_ROUND: dict[str, Callable[[float], int]] = {
    "": int,
    "floor": math.floor,
    "ceiling": math.ceil,
    "zero": math.trunc,
    "half_up": lambda x: math.floor(x + 0.5),
    "half_away": lambda x: math.trunc(x + math.copysign(0.5, x)),
    "half_even": round,
}


def _outputs(d: _Datapath, /, **codes: int) -> dict[str, int]:
    clipped = False
    for step in d.steps:
        values = [codes[value.name] / 2**value.fraction for value in step.operands]
        exact = _OPERATIONS[step.operation](values[0], values[-1], step.eighths / 8)
        code = rounded = _ROUND[step.rounding](exact * 2**step.result.fraction)
        least, most = step.result.span
        if step.overflow == "wrap":
            code = (rounded - least) % 2**step.result.width + least
        elif step.overflow:
            code = min(max(rounded, least if step.overflow == "saturate" else -most), most)
        codes[step.result.name], clipped = code, clipped or code != rounded
    return {"y": code, "clipped": clipped} if d.flags else {"y": code}


class _Model:
    def __init__(self, datapath: _Datapath) -> None:
        self.datapath, self.past = datapath, 0

    def step(self, **inputs: int) -> dict[str, int]:
        outputs = _outputs(self.datapath, past=self.past, **inputs)
        self.past = outputs["y"]
        return outputs


def _rtl(d: _Datapath) -> Lines:
    results = {"y": d.steps[-1].result.name}
    if d.flags:
        changed = (f"{s.result.name} != {s.result.name}_rounded" for s in d.steps if s.overflow)
        results["clipped"] = " || ".join(changed)
    if not d.remembered:
        return [map(_step_rtl, d.steps), rtl.output_stage(results)]
    return [
        f"logic signed [{d.remembered.width - 1}:0] {_MEMORY};",
        map(_step_rtl, d.steps),
        rtl.output_stage(results, {_MEMORY: "'0"}, f"{_MEMORY} <= {results['y']};"),
    ]


def _step_rtl(step: _Step) -> Lines:
    fraction, least, most = _exact_range(step.operation, step.operands, step.eighths)
    name, dropped = step.result.name, fraction - step.result.fraction
    # Wide enough for each aligned operand, and for the carry of rounding.
    aligned = [v.width + (not v.signed) + fraction - v.fraction for v in step.operands]
    compared = max(aligned) if step.operation in ("distance", "larger", "smaller") else 0
    width = max(max(most + 2 ** max(dropped, 0), -least).bit_length() + 1, compared)
    kept = max(width - dropped, step.result.width)

    def number(value: int, size: int = width) -> str:
        return f"{'-' * (value < 0)}{size + (abs(value) >= 2 ** (size - 1))}'sd{abs(value)}"

    def operand(value: _Value, shift: int = 0) -> str:
        code = value.name if value.signed else f"$signed({{1'b0, {value.name}}})"
        return f"({code} <<< {shift})" if shift else code

    def wire(size: int, net: str, value: str) -> Lines:
        return f"wire signed [{size - 1}:0] {net} = {value};"

    first, last = step.operands[0], step.operands[-1]
    x, y = operand(first, fraction - first.fraction), operand(last, fraction - last.fraction)
    lines: list[Lines] = [GAP]
    if compared:
        lines += [wire(width, f"{name}_left", x), wire(width, f"{name}_right", y)]
        x, y = f"{name}_left", f"{name}_right"
    factor = number(step.eighths, 6)
    formula = {
        "add": f"{x} + {y}",
        "subtract": f"{x} - {y}",
        "multiply": f"{operand(first)} * {operand(last)}",
        "distance": f"{x} > {y} ? {x} - {y} : {y} - {x}",
        "larger": f"{x} > {y} ? {x} : {y}",
        "smaller": f"{x} < {y} ? {x} : {y}",
        "blend": f"{x} + {operand(last, max(fraction - last.fraction - 3, 0))} * {factor}",
        "scale": f"{operand(first)} * {factor}",
    }[step.operation]
    exact = value = f"{name}_exact"
    lines.append(wire(width, exact, formula))
    if dropped > 0:
        half, sign = 2 ** (dropped - 1), f"{exact}[{width - 1}]"
        bias = {
            "floor": "",
            "ceiling": number(2 * half - 1),
            "zero": f"({sign} ? {number(2 * half - 1)} : {number(0)})" * (least < 0),
            "half_up": number(half),
            "half_away": f"({sign} ? {number(half - 1)} : {number(half)})"
            if least < 0
            else number(half),
            "half_even": f"({exact}[{dropped}] ? {number(half)} : {number(half - 1)})",
        }[step.rounding]
        value = f"({exact} + {bias}) >>> {dropped}" if bias else f"{exact} >>> {dropped}"
    elif dropped:
        value = f"{exact} <<< {-dropped}"
    if step.overflow:
        lines.append(wire(kept, f"{name}_rounded", value))
        value = rounded = f"{name}_rounded"
        top = 2 ** (step.result.width - 1) - 1
        bottom = -top - (step.overflow == "saturate")
        if step.overflow != "wrap" and least < bottom * 2**dropped:
            value = f"{rounded} < {number(bottom, kept)} ? {number(bottom, kept)} : {value}"
        if step.overflow != "wrap" and most > top * 2**dropped:
            value = f"{rounded} > {number(top, kept)} ? {number(top, kept)} : {value}"
    return [lines, wire(step.result.width, name, value)]
