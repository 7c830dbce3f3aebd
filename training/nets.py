"""Circuits as expressions. Each net lists the ways in which it can be written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    text: str
    """Statements that drive {y} from {0}, {1} and so on. {w} is the width."""
    operands: Sequence[Net] = ()


@dataclass(eq=False)
class Net:
    width: int
    habit: str
    """A style picks one form for each habit, and keeps to it throughout a design."""
    forms: list[Form]

    def __len__(self) -> int:
        return self.width

    def __iter__(self) -> Iterator[Net]:
        return (self[index] for index in range(self.width))

    def __getitem__(self, key: int | slice) -> Net:
        """Python's indices: `x[:4]` is the low four bits."""
        span = range(self.width)[key]
        low, size = (span, 1) if isinstance(span, int) else (span.start, len(span))
        return assign(size, "slice", [self], f"{{0}}[{low} +: {size}]")

    def wide(self, width: int) -> Net:
        return assign(width, "extend", [self], "{0}")

    def repeat(self, times: int) -> Net:
        return cat(*[self] * times)

    def __invert__(self) -> Net:
        return assign(self.width, "not", [self], "~{0}", "{0} ^ {{{w}{{1'b1}}}}")

    def __and__(self, other: Operand) -> Net:
        return self._bitwise("&", other, "~(~{0} | ~{1})")

    def __or__(self, other: Operand) -> Net:
        return self._bitwise("|", other, "~(~{0} & ~{1})")

    def __xor__(self, other: Operand) -> Net:
        return self._bitwise("^", other, "{0} & ~{1} | ~{0} & {1}")

    def __add__(self, other: Operand) -> Net:
        return self._binary("+", other, "{0} + {1}", "{1} + {0}")

    def __sub__(self, other: Operand) -> Net:
        return self._binary("-", other, "{0} - {1}", "{0} + ~{1} + 1'b1", "{0} + (-{1})")

    def __neg__(self) -> Net:
        return assign(self.width, "neg", [self], "-{0}", "~{0} + 1'b1", "~({0} - 1'b1)")

    def __mul__(self, other: Operand) -> Net:
        return self._binary("*", other, "{0} * {1}", "{1} * {0}")

    def __mod__(self, other: Operand) -> Net:
        return self._binary("%", other, "{0} % {1}")

    def __lshift__(self, amount: Operand) -> Net:
        return assign(self.width, "<<", [self, fit(amount, 8, keep=True)], "{0} << {1}")

    def __rshift__(self, amount: Operand) -> Net:
        return assign(self.width, ">>", [self, fit(amount, 8, keep=True)], "{0} >> {1}")

    def __lt__(self, other: Operand) -> Net:
        return assign(1, "<", alike(self, other), "{0} < {1}", "{1} > {0}", "!({0} >= {1})")

    def equals(self, other: Operand) -> Net:
        return assign(1, "==", alike(self, other), "{0} == {1}", "~|({0} ^ {1})", "!({1} != {0})")

    def any(self) -> Net:
        return self._reduce("|", "{0} != 0")

    def all(self) -> Net:
        return self._reduce("&", "~|(~{0})")

    def parity(self) -> Net:
        return self._reduce("^", "~(~^{0})")

    def _binary(self, habit: str, other: Operand, *expressions: str) -> Net:
        operands = alike(self, other)
        return assign(operands[0].width, habit, operands, *expressions)

    def _bitwise(self, sign: str, other: Operand, spelt_out: str) -> Net:
        net = self._binary(sign, other, f"{{0}} {sign} {{1}}", f"{{1}} {sign} {{0}}", spelt_out)
        loop = f"always @* for (int i = 0; i < {{w}}; i++) {{y}}[i] = {{0}}[i] {sign} {{1}}[i];"
        net.forms.append(Form(loop, net.forms[0].operands))
        return net

    def _reduce(self, sign: str, spelt_out: str) -> Net:
        net = assign(1, "reduce", [self], f"{sign}{{0}}", spelt_out)
        loop = f"for (int i = 1; i < {self.width}; i++) {{y}} = {{y}} {sign} {{0}}[i];"
        net.forms.append(Form(f"always @* begin {{y}} = {{0}}[0]; {loop} end", [self]))
        return net


Operand = Net | int


def assign(width: int, habit: str, operands: Sequence[Net], *expressions: str) -> Net:
    return Net(width, habit, [Form(f"assign {{y}} = {text};", operands) for text in expressions])


def either(habit: str, *nets: Net) -> Net:
    """Ways of writing one architecture."""
    return Net(nets[0].width, habit, [Form("assign {y} = {0};", [net]) for net in nets])


def fit(value: Operand, width: int, *, keep: bool = False) -> Net:
    """A number as a constant of this width, or a net cut or extended to it, unless `keep`."""
    if isinstance(value, int):
        return assign(width, "constant", [], f"{width}'d{value % (1 << width)}")
    return value if keep or value.width == width else value.wide(width)


def alike(*values: Operand) -> list[Net]:
    width = max(v.width if isinstance(v, Net) else max(1, v.bit_length()) for v in values)
    return [fit(value, width) for value in values]


def cat(*parts: Operand) -> Net:
    """The least significant part first. A number is one bit."""
    nets = [fit(part, 1, keep=True) for part in reversed(parts)]
    fields = ", ".join(f"{{{index}}}" for index in range(len(nets)))
    return assign(sum(net.width for net in nets), "cat", nets, "{{" + fields + "}}")


def mux(select: Net, high: Operand, low: Operand) -> Net:
    operands = [select, *alike(high, low)]
    texts = [
        "assign {y} = {0} ? {1} : {2};",
        "always @* if (!{0}) {y} = {2}; else {y} = {1};",
        "always @* case ({0}) 1'b1: {y} = {1}; default: {y} = {2}; endcase",
        "assign {y} = {{{w}{{{0}}}}} & {1} | {{{w}{{~{0}}}}} & {2};",
    ]
    return Net(operands[1].width, "mux", [Form(text, operands) for text in texts])


def case(select: Net, options: Sequence[Operand]) -> Net:
    """`options[select]`. A select past the end gives the last option."""
    operands = [select, *alike(*options)]
    last = f"{{{len(options)}}}"
    items = [(value, f"{{{value + 1}}}") for value in range(len(options) - 1)]
    arms = " ".join(f"{value}: {{y}} = {data};" for value, data in reversed(items))
    ifs = " ".join(f"if ({{0}} == {value}) {{y}} = {data}; else" for value, data in items)
    chain = " ".join(f"{{0}} == {value} ? {data} :" for value, data in items)
    texts = [
        f"always @* case ({{0}}) {arms} default: {{y}} = {last}; endcase",
        f"always @* {ifs} {{y}} = {last};",
        f"assign {{y}} = {chain} {last};",
    ]
    return Net(operands[1].width, "case", [Form(text, operands) for text in texts])


class Register(Net):
    """Clocked by `clk`, and set to `start` by `rst`."""

    def __init__(self, width: int, start: int = 0) -> None:
        super().__init__(width, "register", [])
        self._start = fit(start, width)

    def takes(self, value: Operand, enable: Net | None = None) -> Register:
        operands = [CLOCK, RESET, self._start, fit(value, self.width), enable or fit(1, 1)]
        texts = [
            "always @(posedge {0}) if ({1}) {y} <= {2}; else if ({4}) {y} <= {3};",
            "always @(posedge {0}) {y} <= {1} ? {2} : {4} ? {3} : {y};",
            "always @(posedge {0}) if ({1} || {4}) {y} <= {1} ? {2} : {3};",
            "logic [{w}-1:0] {y}_d; always @* begin {y}_d = {y}; if ({4}) {y}_d = {3}; end\n"
            "always @(posedge {0}) if (!{1}) {y} <= {y}_d; else {y} <= {2};",
        ]
        self.forms = [Form(text, operands) for text in texts]
        return self


def port(name: str, width: int) -> Net:
    return Net(width, name, [])


CLOCK = port("clk", 1)
RESET = port("rst", 1)
