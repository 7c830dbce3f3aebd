"""The built-in problems' input rules, which decide what a search may feed an answer."""

import inspect
import pickle
from itertools import islice
from random import Random

import pytest

from pytest_hwgen.suites import builtin

PROBLEMS = builtin.problems()

REQUEST = {"request": 1, "op": 0, "address": 5}
SETUP = {"psel": 1, "pwrite": 1, "paddr": 2, "pwdata": 7, "pstrb": 3}
ACCESS = SETUP | {"penable": 1}
WRAP = {"start": 1, "burst": 2, "length": 3, "size": 2, "first": 8}
SPI_TRANSFER = [{"start": 1, "cpol": 1}, *[{"cpol": 1}] * 33]

# Written from each specification: the inputs so far, then one that may follow and one that may
# not. Ports that are left out are 0.
BORDERS = [
    ("apb_registers", [], {"penable": 1}, ACCESS),
    ("apb_registers", [SETUP], ACCESS, SETUP),
    ("apb_registers", [SETUP], ACCESS, {}),
    *(("apb_registers", [SETUP], ACCESS, ACCESS | {port: 0}) for port in SETUP),
    ("apb_registers", [SETUP, ACCESS], SETUP, ACCESS),
    ("atomic_unit", [], {"funct5": 2}, {"valid": 1, "funct5": 2}),
    ("burst_address", [], {"size": 3}, {"start": 1, "size": 3}),
    ("burst_address", [], WRAP, WRAP | {"burst": 3}),
    ("burst_address", [], WRAP | {"length": 2, "burst": 1}, WRAP | {"length": 2}),
    ("burst_address", [], WRAP | {"first": 2, "size": 1}, WRAP | {"first": 2}),
    (
        "burst_address",
        [{"start": 1}, {"start": 1, "burst": 3, "advance": 1}],
        {},
        WRAP | {"size": 3},
    ),
    ("cache_controller", [REQUEST], REQUEST | {"mem_ack": 1}, REQUEST | {"request": 0}),
    ("cache_controller", [REQUEST], REQUEST | {"mem_rdata": 1}, REQUEST | {"wdata": 1}),
    ("cache_controller", [REQUEST, REQUEST | {"mem_ack": 1}], REQUEST, REQUEST | {"op": 1}),
    ("cache_controller", [REQUEST | {"op": 2}, REQUEST], REQUEST, REQUEST | {"address": 4}),
    ("can_receiver", [{"sample": 1}, {}, {"sample": 1}], {"rx": 1}, {"sample": 1}),
    ("convolutional_encoder", [{"first": 1}], {"valid": 1, "first": 1}, {"valid": 1}),
    ("crc32_stream", [], {"first": 1}, {}),
    ("credit_tracker", [], {"request": 1}, {"request": 1, "refund": 1}),
    ("credit_tracker", [{"request": 1}, {"refund": 1}], {}, {"refund": 1}),
    ("decimal_add_subtract", [], {"a": 0x999999, "b": 0x999999}, {"b": 0xA00000}),
    ("fletcher_checksum", [], {"first": 1}, {}),
    ("ps2_receiver", [], {"ps2_clk": 1}, {"ps2_data": 1}),
    ("quadrature_decoder", [], {"b": 1}, {"a": 1, "b": 1}),
    ("quadrature_decoder", [{"a": 1}], {"a": 1, "b": 1}, {"b": 1}),
    ("rv_immediate", [], {"instruction": 0xFFFFFFEF}, {"instruction": 0x33}),
    ("seven_segment", [], {"digits": 0x9999}, {"digits": 0xA000}),
    ("spi_controller", SPI_TRANSFER, {"cpol": 1, "start": 1}, {}),
    ("spi_controller", [*SPI_TRANSFER, {"cpol": 1}, {"start": 1}], {"miso": 1}, {"cpha": 1}),
    ("uart_receiver", [], {"rx": 1}, {}),
    ("weekday", [], {"month": 2, "day": 29}, {"year": 100, "month": 2, "day": 29}),
]


class Run:
    """A problem's model from a reset onwards, with its rules."""

    def __init__(self, problem):
        bench = problem.bench
        self.model = bench.model() if bench.has_state else None
        self.step = self.model.step if bench.has_state else bench.model
        rules = (bench.assume, getattr(self.model, "allows", None))
        self.rules = [rule for rule in rules if callable(rule)]

    def allows(self, inputs):
        return all(rule(**inputs) for rule in self.rules)


def source_of(problem):
    return problem.bench.builder(problem.interface(problem.task()).ports, seed=1).source


def allowed_walk(run, source):
    """Random inputs that obey the rules. Some ports at a time hold their value for a while."""
    rng, inputs = Random(1), source.complete({}, source.uniform)
    while True:
        held = [port for port in inputs if rng.random() < 0.5]
        for _ in range(rng.choice([1, 5, 40])):
            for _ in range(1000):
                drawn = source.complete({}, rng.choice([source.uniform, source.awkward]))
                proposal = drawn | {port: inputs[port] for port in held}
                if run.allows(proposal):
                    break
                held = [port for port in inputs if rng.random() < 0.7]
            else:
                pytest.fail(f"The rules allow no input after {inputs}.")
            inputs = proposal
            yield inputs


def test_every_problem_states_its_rules():
    assert [problem.id for problem in PROBLEMS if not problem.bench.states_its_rules] == []


@pytest.mark.parametrize(("name", "earlier", "allowed", "forbidden"), BORDERS)
def test_a_rule_rejects_the_first_input_that_breaks_it(name, earlier, allowed, forbidden):
    run = Run(builtin.find(name))
    zeros = dict.fromkeys(inspect.signature(run.step).parameters, 0)
    for inputs in earlier:
        assert run.allows(zeros | inputs)
        run.step(**zeros | inputs)
    assert not run.allows(zeros | forbidden)
    assert run.allows(zeros | allowed)


@pytest.mark.slow
@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.id)
def test_a_model_takes_any_allowed_input(problem):
    # The twin is never asked what it allows, so it differs if asking changes the state.
    run, twin = Run(problem), Run(problem)
    for inputs in islice(allowed_walk(run, source_of(problem)), 300):
        assert run.step(**inputs) == twin.step(**inputs)


@pytest.mark.parametrize(
    ("name", "opening", "held"),
    [
        ("cic_decimator", {}, {"in_valid": 1, "pulse": 1}),
        ("crc32_stream", {"first": 1}, {"first": 0, "data": 1}),
        ("crc8_serial", {}, {"in_valid": 1, "first": 0, "data": 1}),
        ("fletcher_checksum", {"first": 1}, {"first": 0, "data": 1}),
        ("plru_tree", {}, {"touch": 1, "way": 3}),
        ("sequence_detector", {}, {"valid": 1, "data": 1}),
    ],
)
def test_a_model_does_not_keep_its_whole_history(name, opening, held):
    run = Run(builtin.find(name))
    for inputs in [held | opening, *[held] * 2000]:
        run.step(**inputs)
    assert len(pickle.dumps(vars(run.model))) < 200
