"""State machines that are given as a table of rules, some with timeouts, a counter and a stack."""

import itertools
from dataclasses import dataclass, replace
from functools import partial

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, drifting, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec

_INPUTS = "go ack sense hit busy match tick hold ask fault near level"
_STATES = "IDLE ARM SCAN LOAD WAIT RUN SEEK PARK SYNC FILL DRAIN CHECK COOL LOCK PRIME TRIM"


@dataclass(frozen=True)
class _Rule:
    needs: tuple[tuple[str, int], ...]
    target: str
    """Empty for a return."""
    dwell: int = 0
    """The rule holds only from this cycle of the stay on."""
    tally: int = 0
    """The rule holds only if the tally is at least this."""
    calls: bool = False
    action: str = ""
    pulse: int = 0


@dataclass(frozen=True)
class _Machine:
    inputs: list[str]
    rules: dict[str, list[_Rule]]
    start: str
    codes: dict[str, int]
    code_width: int
    pulse_width: int
    tally_limit: int
    stack_depth: int

    @property
    def every_rule(self) -> list[_Rule]:
        return [rule for rules in self.rules.values() for rule in rules]

    @property
    def longest_dwell(self) -> int:
        return max(rule.dwell for rule in self.every_rule)


def draft(dice: Dice, level: Level) -> Draft:
    m = _draw(dice, level)
    pins = [*map(pin_in, m.inputs), pin_out("code mode phase status", m.code_width)]
    pins += [pin_out("pulse action strobe", m.pulse_width)] * bool(m.pulse_width)
    pins += [pin_out("tally score count", rtl.width_of(m.tally_limit))] * bool(m.tally_limit)
    stimulus = drifting(dict.fromkeys(m.inputs, (0.1, 0.5, 0.5, 0.9)))
    bench = Clocked(partial(_Model, m), latency=0, stimulus=stimulus)
    return Draft("controller mode_fsm supervisor", "control", pins, _spec(m, dice), bench, _rtl(m))


def _draw(dice: Dice, level: Level) -> _Machine:
    inputs = dice.some(_INPUTS.split(), dice.between(2, 3) + (level > Level.EASY))
    names = dice.some(_STATES.split(), dice.between(*((4, 6), (6, 9), (10, 13))[level]))
    pulse_width = dice.between(level > Level.EASY, 2)
    limit = dice.between(4, 7) if level is Level.HARD else 0

    def rule(target: str, plain: bool) -> _Rule:
        needs = tuple((name, dice.bits(1)) for name in dice.some(inputs, dice.between(1, 2)))
        action = dice.pick(["", "up", "up", "up", "down", "clear"]) if limit else ""
        drawn = _Rule(needs, target, action=action, pulse=dice.bits(pulse_width))
        if not plain and level > Level.EASY and dice.chance(0.3):
            return replace(drawn, needs=needs[1:], dwell=dice.between(2, 5))
        if not plain and limit and dice.chance(0.3):
            return replace(drawn, needs=needs[:1], tally=dice.between(1, limit - 1))
        return drawn

    rules = {}
    for name, following in itertools.pairwise([*names, names[0]]):  # so that each can be reached
        while True:
            count = dice.between(1, 2 + (level is Level.HARD))
            targets = dice.some((n for n in names if n not in (name, following)), count)
            rules[name] = dice.shuffled([rule(following, True), *(rule(t, False) for t in targets)])
            if _each_can_fire(rules[name], inputs):
                break
    depth = dice.between(2, 3) if level is Level.HARD else 0
    for number, name in enumerate(dice.some(names, 6) if depth else []):
        following = names[(names.index(name) + 1) % len(names)]
        place = dice.pick([n for n, r in enumerate(rules[name]) if r.target != following])
        own = rules[name][place]
        rules[name][place] = replace(own, calls=True) if number < 4 else replace(own, target="")
    width = dice.between(3, 5)
    codes = {name: dice.bits(width) for name in names[2:]}
    codes |= {names[0]: (first := dice.bits(width)), names[1]: first ^ 2**width - 1}
    shown = {name: rules[name] for name in dice.shuffled(names)}
    return _Machine(inputs, shown, names[0], codes, width, pulse_width, limit, depth)


def _each_can_fire(rules: list[_Rule], inputs: list[str]) -> bool:
    """Even if every timeout has passed, and the tally is at its limit."""
    firsts = {
        next((n for n, rule in enumerate(rules) if set(rule.needs) <= set(values)), None)
        for values in itertools.product(*([(name, 0), (name, 1)] for name in inputs))
    }
    return firsts >= set(range(len(rules)))


def _spec(m: _Machine, dice: Dice) -> list[str]:
    def row(state: str, rule: _Rule) -> list[object]:
        needs = [f"`{name}` = {value}" for name, value in rule.needs]
        needs += [f"AGE >= {rule.dwell}"] * bool(rule.dwell)
        needs += [f"`tally` >= {rule.tally}"] * bool(rule.tally)
        target = f"call {rule.target}" if rule.calls else rule.target or "return"
        extras = [rule.pulse] * bool(m.pulse_width), [rule.action or "keep"] * bool(m.tally_limit)
        return [state, " and ".join(needs), target, *extras[0], *extras[1]]

    head = ["<<State|Present state|From>>", "<<Condition|When>>", "<<Next state|To>>"]
    head += ["`pulse`"] * bool(m.pulse_width) + ["`tally`"] * bool(m.tally_limit)
    return [
        prose.text(
            f"<<A state machine has|The module is a controller with>> {len(m.rules)} states, and",
            f"<<is in {m.start} after a reset|a reset puts it in {m.start}>>. In each cycle, the",
            "first row of the present state whose condition holds fires, and the machine is in",
            "that row's next state from the following cycle. If no row fires, <<it stays where",
            "it is|the state does not change>>.",
        ),
        prose.table(dice, head, [row(s, rule) for s, rules in m.rules.items() for rule in rules]),
        prose.text(
            "AGE is 1 in the first cycle after a reset, and in the cycle after any row has fired.",
            "In every other cycle it is one more than in the cycle before, without limit.",
        )
        * bool(m.longest_dwell),
        prose.text(
            "`pulse` <<shows|is>> the value in the row that fires, in that same cycle. It is 0",
            "in a cycle in which none fires.",
        )
        * bool(m.pulse_width),
        prose.text(
            "`tally` is a register that is 0 after a reset. The row that fires changes it for the",
            f'next cycle: "up" adds 1 but stops at {m.tally_limit}, "down" subtracts 1 but stops',
            'at 0, and "clear" makes it 0. Otherwise it keeps its value.',
        )
        * bool(m.tally_limit),
        prose.text(
            f"There is a stack of up to {m.stack_depth} states, which is empty after a reset.",
            '"call X" pushes the present state and goes to X. If the stack was full, its oldest',
            'entry is lost. "return" pops the newest entry and goes to that state or, if the stack',
            f"is empty, goes to {m.start}.",
        )
        * bool(m.stack_depth),
        "`code` depends only on the present state: it is "
        + prose.listed(f"{m.codes[state]} in {state}" for state in m.rules)
        + ".",
    ]


class _Model:
    def __init__(self, machine: _Machine) -> None:
        self.machine, self.state, self.age, self.tally = machine, machine.start, 1, 0
        self.stack: list[str] = []

    def step(self, **inputs: int) -> dict[str, int]:
        m = self.machine
        holding = (
            rule
            for rule in m.rules[self.state]
            if self.age >= rule.dwell and self.tally >= rule.tally
            if all(inputs[name] == value for name, value in rule.needs)
        )
        rule, outputs = next(holding, None), {"code": m.codes[self.state]}
        if m.pulse_width:
            outputs["pulse"] = rule.pulse if rule else 0
        if m.tally_limit:
            outputs["tally"] = self.tally
        self.age = 1 if rule else self.age + 1
        if rule:
            if rule.calls:
                self.stack = [*self.stack, self.state][-m.stack_depth :]
            self.state = rule.target or (self.stack.pop() if self.stack else m.start)
            change = {"": 0, "up": 1, "down": -1, "clear": -self.tally}[rule.action]
            self.tally = min(max(self.tally + change, 0), m.tally_limit)
        return outputs


def _rtl(m: _Machine) -> Lines:
    width, constants = rtl.states(m.rules)
    waits, tally = rtl.width_of(m.longest_dwell - 1), rtl.width_of(m.tally_limit)
    stack = [f"stack{n}_q" for n in range(m.stack_depth)]
    used = {rule.action for rule in m.every_rule}
    actions = {
        "up": f"if (up && tally != {dec(tally, m.tally_limit)}) tally <= tally + 1'b1;",
        "down": f"if (down && tally != {dec(tally, 0)}) tally <= tally - 1'b1;",
        "clear": f"if (clear) tally <= {dec(tally, 0)};",
    }
    flags = [name for name in actions if name in used] + ["push", "pop"] * bool(stack)

    def branch(rule: _Rule) -> tuple[str, Lines]:
        needs = [rtl.is_at(name, value) for name, value in rule.needs]
        needs += [f"waited_q >= {dec(waits, rule.dwell - 1)}"] * bool(rule.dwell)
        needs += [f"tally >= {dec(tally, rule.tally)}"] * bool(rule.tally)
        raised = [rule.action, "push" * rule.calls, "pop" * (not rule.target)]
        return " && ".join(needs), [
            f"state_d = {rule.target or stack[0]};",
            f"pulse = {dec(m.pulse_width, rule.pulse)};" * bool(rule.pulse),
            [f"{flag} = 1'b1;" for flag in raised if flag],
        ]

    starts = {"state_q": m.start} | dict.fromkeys(stack, m.start)
    updates: list[Lines] = ["state_q <= state_d;"]
    if m.longest_dwell:
        if any(rule.dwell for rule in m.rules[m.start]):
            starts["waited_q"] = dec(waits, 0)
        moved = "state_d != state_q" + " || pop" * bool(stack)
        longest = dec(waits, m.longest_dwell - 1)
        updates += [f"if ({moved}) waited_q <= {dec(waits, 0)};"]
        updates += [f"else if (waited_q < {longest}) waited_q <= waited_q + 1'b1;"]
    if m.tally_limit:
        starts["tally"] = dec(tally, 0)
        updates += [line for name, line in actions.items() if name in used]
    if stack:
        pushed = [f"{a} <= {b};" for a, b in zip(stack, ["state_q", *stack], strict=False)]
        popped = [f"{a} <= {b};" for a, b in zip(stack, [*stack[1:], m.start], strict=True)]
        updates.append(rtl.chain([("push", pushed), ("pop", popped)]))
    return [
        constants,
        GAP,
        rtl.logic(width, "state_q", "state_d", *stack),
        rtl.logic(waits, "waited_q") * bool(m.longest_dwell),
        rtl.logic(1, *flags) * bool(flags),
        rtl.comb(
            "state_d = state_q;",
            f"code = {dec(m.code_width, 0)};",
            f"pulse = {dec(m.pulse_width, 0)};" * bool(m.pulse_width),
            [f"{flag} = 1'b0;" for flag in flags],
            rtl.case(
                "state_q",
                [
                    (s, [f"code = {dec(m.code_width, m.codes[s])};", rtl.chain(map(branch, rules))])
                    for s, rules in m.rules.items()
                ],
            ),
        ),
        rtl.registers(starts, updates),
    ]
