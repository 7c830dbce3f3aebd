"""The errata of RTLLM at commit 41b2689."""

from collections.abc import Iterator
from random import Random

from pytest_hwgen.benches.wiring import Wiring
from pytest_hwgen.suites.errata import Erratum, below, register

_FRACTION = (1 << 23) - 1


class _SumOfFour:
    def __init__(self) -> None:
        self.values: list[int] = []
        self.just_done = False

    def allows(self, valid_in: int, data_in: int) -> bool:
        return bool(valid_in) or self.just_done

    def step(self, valid_in: int, data_in: int) -> dict[str, int | None]:
        self.values += [data_in] * valid_in
        self.just_done = len(self.values) == 4
        total = sum(self.values) if self.just_done else None
        if self.just_done:
            self.values = []
        return {"valid_out": self.just_done, "data_out": total}


def _groups_of_four(rng: Random) -> Iterator[dict[str, int]]:
    yield from [{"valid_in": 1}] * 4 + [{"valid_in": 0}] * rng.randrange(2)


def _sum(i_en: int, adda: int, addb: int) -> dict[str, int | None]:
    return {"o_en": i_en, "result": adda + addb if i_en else None}


def _product(mul_en_in: int, mul_a: int, mul_b: int) -> dict[str, int]:
    return {"mul_en_out": mul_en_in, "mul_out": mul_en_in * mul_a * mul_b}


class _HeldProduct:
    """Checks z as long after a reset as the testbench does, where the reference is right."""

    WAIT = 23

    def __init__(self) -> None:
        self.age = self.WAIT + 1

    def step(self, rst: int, a: int, b: int) -> int | None:
        self.age = -1 if rst else self.age + 1
        exponents = [word >> 23 & 255 for word in (a, b)]
        product = (a & _FRACTION | 1 << 23) * (b & _FRACTION | 1 << 23)
        carry = product >> 47
        kept, rest = divmod(product, 1 << 23 + carry)
        half, exponent = 1 << 22 + carry, sum(exponents) - 127 + carry
        normal = all(1 < each < 254 for each in (*exponents, exponent))
        # No rule for ties is given, and the reference truncates a product that is below 2.
        if self.age != self.WAIT or not normal or rest == half or (rest > half and not carry):
            return None
        return (a ^ b) & 1 << 31 | (exponent - 1 << 23) + kept + (rest > half)


def _held_operands(rng: Random) -> Iterator[dict[str, int]]:
    a, b = rng.getrandbits(32), rng.getrandbits(32)
    for cycle in range(_HeldProduct.WAIT + 2):
        yield {"rst": cycle == 0, "a": a, "b": b}


_LIGHTS = (
    "wire [2:0] lights = {dut_red, dut_yellow, dut_green};\n"
    + register("[2:0] last", "lights")
    + register("[6:0] age", "lights == last ? age + 1 : 1")
    + register("begun", "begun || dut_green")
    + register("[6:0] cut", "last != 1 ? 0 : dut_pass_request ? age + 11 : cut")
    + register("[7:0] count", "dut_pass_request ? 10 : dut_clock - 1")
    + """
wire early_green = age > 1 && age < 45 && cut == 0;
assign dut_pass_request = pass_request && begun && (last == 1 ? early_green : age == 1);
wire [6:0] due = last == 4 ? 10 : last == 2 ? 5 : cut == 0 ? 60 : cut;
wire [6:0] slack = last == 1 && cut != 0 ? 2 : 0;
wire order = lights != last && lights != {last[1:0], last[2]};
wire length = lights == last ? age >= due + slack : age + slack < due;
wire counter = last == 1 && age > 2 && age + 4 < due && dut_clock != count;
assign {red, yellow, green, clock} = begun ? {counter, length, order} : 0;
"""
)

_ASYNCHRONOUS = Erratum("the prompt asks for an asynchronous reset", reset="asynchronous")
_RISING_EDGE_FIRST = Erratum(
    "the phase depends on which clock edge follows the reset, so that is as in the testbench",
    view=register("released", "1", "negedge clk") + "assign dut_rst_n = rst_n && released;",
)

ERRATA = {
    "JC_counter": _ASYNCHRONOUS,
    "LIFObuffer": Erratum(
        "the reference ignores a reset without EN and does not reset FULL, and only a pop "
        "defines dataOut",
        wiring=Wiring.of("Clk", None),
        assume="EN || !Rst",
        helpers="reg fresh, idle; always @(posedge Clk) {idle, fresh} <= {!EN, EN ? Rst : fresh};",
        free={"FULL": "fresh", "dataOut": "fresh || idle"},
    ),
    "RAM": Erratum(
        "there are 8 words, and a read of the word that is being written may give either value",
        reset="asynchronous",
        assume="write_addr < 8 && read_addr < 8 "
        "&& !(write_en && read_en && write_addr == read_addr)",
        stimulus=below(8, "write_addr", "read_addr"),
    ),
    "ROM": Erratum("only four words are given", assume="addr < 4", stimulus=below(4, "addr")),
    "accu": Erratum(
        "the latency is open, and the reference adds invalid inputs except just after a result",
        model=_SumOfFour,
        stimulus=_groups_of_four,
        latency=(1, 2),
        after_reset={"valid_out": 0},
    ),
    "adder_bcd": Erratum("the inputs are decimal digits", assume="A <= 9 && B <= 9"),
    "adder_pipe_64bit": Erratum(
        "the latency is open, and only o_en makes the result valid",
        model=_sum,
        latency=(0, 66),
        after_reset={"o_en": 0},
    ),
    "alu": Erratum(
        "its prompt has LUI take the upper half of `a`, and its testbench wants the lower",
        broken=True,
    ),
    "calendar": Erratum(
        "the reset is asynchronous, and a day is long", reset="asynchronous", cycles=86_500
    ),
    "div_16bit": Erratum("division by zero is not defined", assume="B != 0"),
    "float_multi": Erratum(
        "the latency is open, and the reference is no circuit and is wrong for some operands",
        wiring=Wiring.of("clk", None),
        model=_HeldProduct,
        stimulus=_held_operands,
        latency=(0, 0),
        measured=False,
    ),
    "freq_div": _ASYNCHRONOUS,
    "freq_divbyeven": Erratum(
        "its testbench wants a division by 6, and its prompt gives no number", broken=True
    ),
    "freq_divbyfrac": _RISING_EDGE_FIRST,
    "freq_divbyodd": _RISING_EDGE_FIRST,
    "multi_16bit": Erratum(
        "the reference adds each product to the last, and keeps done if start falls too soon",
        reset="asynchronous",
        helpers=register("begun", "begun || start")
        + register("finished", "finished || done")
        + register("stopped", "stopped || begun && !start")
        + register("running", "start")
        + register("stuck", "stuck || done && !running"),
        free={"yout": "stopped || !(done || finished)", "done": "stuck || done && !running"},
    ),
    "multi_booth_8bit": Erratum(
        "the reset loads the operands, and the cycle in which rdy rises is open",
        wiring=Wiring.of("clk", None),
        helpers="reg [4:0] age; always @(posedge clk) age <= reset ? 0 : age + (age < 20);",
        free={"p": "reset || age < 20", "rdy": "reset || age != 0 && age < 20"},
    ),
    "multi_pipe_4bit": _ASYNCHRONOUS,
    "multi_pipe_8bit": Erratum(
        "the latency is open",
        model=_product,
        latency=(1, 12),
        after_reset={"mul_en_out": 0, "mul_out": 0},
    ),
    "parallel2serial": Erratum(
        "dout means nothing before the first valid_out",
        helpers=register("begun", "begun || valid_out"),
        free={"dout": "!(begun || valid_out)"},
    ),
    "pe": _ASYNCHRONOUS,
    "pulse_detect": Erratum(
        "whether a reset counts as a 0 is open",
        reset="asynchronous",
        helpers=register("begun", "1"),
        assume="begun || !data_in",
    ),
    "right_shifter": Erratum("the register starts at zero", power_up="stated"),
    "serial2parallel": Erratum(
        "latency and gaps are open, so bytes come whole and each result is read 4 cycles later",
        helpers=register("[3:0] phase", "phase == 12 ? 0 : phase + 1"),
        assume="din_valid == (phase < 8)",
        view=register("again", "again || phase == 12")
        + register("seen", "(phase > 1 || !again) && (seen || dut_dout_valid)")
        + register("[7:0] kept", "dut_dout_valid ? dut_dout_parallel : kept")
        + "assign dout_valid = seen, dout_parallel = kept;",
        free={"dout_valid": "phase > 7 && phase < 12", "dout_parallel": "phase != 12"},
    ),
    "signal_generator": _ASYNCHRONOUS,
    "synchronizer": Erratum(
        "the reference mixes up its two resets, so they come together",
        wiring=Wiring.of("clk_a", None),
        assume="arstn == brstn",
        repair=(r"(negedge arstn\s*\)\s*begin\s*if\s*\(\s*!\s*)brstn", r"\1arstn"),
        measured=False,
    ),
    "traffic_light": Erratum(
        "the phases are open, so `clock` stands for the rules that are broken: 1 for the order of "
        "the lights, 2 for their lengths, 4 for the countdown",
        view=_LIGHTS,
    ),
    "width_8to16": Erratum(
        "data_out is defined only after a reset and with valid_out",
        reset="asynchronous",
        helpers=register("begun", "1"),
        free={"data_out": "begun && !valid_out"},
    ),
}
