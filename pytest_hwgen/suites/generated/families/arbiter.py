"""Arbiters: a tree of groups, each with its own policy, under rules that override them."""

from dataclasses import dataclass
from functools import partial
from random import Random

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, drifting, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec

_POLICIES = {
    "fixed": "Its order never changes.",
    "rotate": "When it is served, the order rotates until the served member is last.",
    "park": "When it is served, the order rotates until the served member is first.",
    "spin": "When it is served, its first member moves to the end, whichever member was served.",
    "recency": "When it is served, the served member moves to the end. The rest keep their order.",
}


@dataclass(frozen=True)
class _Group:
    name: str
    members: "list[_Group | int]"
    policy: str

    @property
    def clients(self) -> list[int]:
        return [client for member in self.members for client in _clients(member)]

    @property
    def groups(self) -> "list[_Group]":
        """Itself, and those below it."""
        return [self, *(g for m in self.members if isinstance(m, _Group) for g in m.groups)]


def _clients(member: _Group | int) -> list[int]:
    return [member] if isinstance(member, int) else member.clients


@dataclass(frozen=True)
class _Arbiter:
    root: _Group
    size: int
    gated: bool
    one_hot: bool
    burst: int
    """The most grants in a row that `keep` can get a client."""
    rests: dict[int, int]
    """For some clients, the cycles after a grant in which their request is ignored."""
    patience: dict[int, int]
    """For some clients, the losses after which they go first."""


def draft(dice: Dice, level: Level) -> Draft:
    a = _draw(dice, level)
    pins = [pin_in("req request want", a.size)]
    pins += [pin_in("enable ready avail")] * a.gated + [pin_in("keep lock hold")] * bool(a.burst)
    if a.one_hot:
        pins += [pin_out("grant gnt", a.size)]
    else:
        pins += [pin_out("granted busy"), pin_out("winner index owner", rtl.width_of(a.size - 1))]

    def requests(rng: Random) -> dict[str, int]:
        some, others = rng.getrandbits(a.size), rng.getrandbits(a.size)
        return {"req": rng.choice([some, some & others, some | others, some | others])}

    odds = {"enable": (0.6, 0.95)} if a.gated else {}
    stimulus = drifting(odds | ({"keep": (0.2, 0.9)} if a.burst else {}), requests)
    bench = Clocked(partial(_Model, a), latency=0, stimulus=stimulus, idle={"req": 0})
    return Draft("arbiter bus_arbiter scheduler", "arbitration", pins, _spec(a), bench, _rtl(a))


def _draw(dice: Dice, level: Level) -> _Arbiter:
    size = dice.between(*((6, 7), (6, 8), (8, 10))[level])
    members: list[_Group | int] = [*dice.shuffled(range(size))]
    policies = dice.shuffled(_POLICIES)
    for name in "ABC"[: (0, 2, 3)[level]]:
        count = dice.between(2, 3)
        members = [*members[count:], _Group(name, members[:count], policies.pop())]
    moving = [policy for policy in policies if policy != "fixed" and (level or policy != "recency")]
    root = _Group("TOP", dice.shuffled(members), moving[0])
    rules = dice.some(["burst", "rests", "patience"], level + 1)
    special = dice.shuffled(range(size))
    count = 1 + (level > Level.EASY)
    rests = {client: dice.between(1, 4) for client in special[:count] if "rests" in rules}
    patience = {client: dice.between(2, 4) for client in special[-count:] if "patience" in rules}
    burst = dice.between(2, 5) if "burst" in rules else 0
    return _Arbiter(root, size, dice.chance(), dice.chance(), burst, rests, patience)


def _spec(a: _Arbiter) -> list[str]:
    def group(g: _Group) -> str:
        members = (f"client {m}" if isinstance(m, int) else f"group {m.name}" for m in g.members)
        return f"Group {g.name} starts in the order {', '.join(members)}. {_POLICIES[g.policy]}"

    outputs = (
        "`grant` has a 1 in the winner's bit only, and is 0 if there is no winner."
        if a.one_hot
        else "`granted` says that there is a winner, and `winner` is its number, or 0 if none."
    )
    return [
        prose.text(
            f"<<An arbiter shares one resource among|Arbitrate between>> {a.size} clients. Client",
            "i <<asks|makes a request>> by setting bit i of `req`. Each cycle has at most one",
            "winner, which is shown in that same cycle.",
            outputs,
            "The first of these rules that applies decides:",
        ),
        prose.numbered(
            [
                f"If {'`enable` is low or ' * a.gated}no client is active, there is no winner.",
                prose.text(
                    "If `keep` is high, the previous cycle had a winner, that client is active,",
                    f"and its streak is below {a.burst}, it wins again. Its streak is the number",
                    "of cycles in a row that it has won, by any rule, up to and including the",
                    "previous one. The first cycle after a reset has no previous winner.",
                )
                * bool(a.burst),
                *(
                    f"If client {client} is active and has at least {losses} losses, it wins."
                    for client, losses in a.patience.items()
                ),
                "Group TOP chooses the winner.",
            ]
        ),
        prose.text(
            "A client is active if it asks" + (", unless it is resting." if a.rests else "."),
            *(
                f"Client {client} rests in the {prose.counted(cycles, 'cycle')} after each of its "
                "wins."
                for client, cycles in a.rests.items()
            ),
            "No client is resting after a reset." * bool(a.rests),
            "A client's losses are 0 after a reset. They become 0 after a cycle in which it wins "
            "or is not active, and go up by 1 after a cycle in which it is active and another "
            "client wins." * bool(a.patience),
        ),
        prose.text(
            "A group keeps its members in an order, and chooses the first that is active.",
            "A member that is a group is active if any client in or below it is, and if it is "
            "chosen, it chooses in turn." * (len(a.root.groups) > 1),
            "A group is served when the winner, by whichever rule, is one of its members or lies",
            "below one, which is then the served member. An order changes only at the end of a",
            "cycle in which its group is served. A reset restores the starting order.",
        ),
        prose.bullets(map(group, a.root.groups)),
    ]


class _Model:
    def __init__(self, arbiter: _Arbiter) -> None:
        self.arbiter, self.cycle, self.streak = arbiter, 0, 0
        self.orders = {g.name: [(m, _clients(m)) for m in g.members] for g in arbiter.root.groups}
        self.previous: int | None = None
        self.rests_until = [0] * arbiter.size
        self.losses = dict.fromkeys(arbiter.patience, 0)

    def step(self, req: int, enable: int = 1, keep: int = 0) -> dict[str, int]:
        a = self.arbiter
        self.cycle += 1
        active = {c for c in range(a.size) if req >> c & 1 and self.cycle > self.rests_until[c]}
        starved = [c for c, limit in a.patience.items() if c in active and self.losses[c] >= limit]
        winner: int | None
        if not (enable and active):
            winner = None
        elif keep and self.previous in active and self.streak < a.burst:
            winner = self.previous
        else:
            winner = starved[0] if starved else self._choice(a.root, active)
        for client, losses in self.losses.items():
            waits = client in active and client != winner
            self.losses[client] = losses + (winner is not None) if waits else 0
        self.streak = self.streak + 1 if winner == self.previous else 1
        self.previous = winner
        if winner is not None:
            self.rests_until[winner] = self.cycle + a.rests.get(winner, 0)
            self._serve(a.root, winner)
        if a.one_hot:
            return {"grant": 0 if winner is None else 1 << winner}
        return {"granted": winner is not None, "winner": winner or 0}

    def _choice(self, group: _Group, active: set[int]) -> int:
        member = next(m for m, clients in self.orders[group.name] if active.intersection(clients))
        return member if isinstance(member, int) else self._choice(member, active)

    def _serve(self, group: _Group, winner: int) -> None:
        order = self.orders[group.name]
        place = next(n for n, (_, clients) in enumerate(order) if winner in clients)
        if isinstance(served := order[place][0], _Group):
            self._serve(served, winner)
        if group.policy == "recency":
            order.append(order.pop(place))
        turn = {"rotate": place + 1, "park": place, "spin": 1}.get(group.policy, 0)
        order[:] = order[turn:] + order[:turn]


def _rtl(a: _Arbiter) -> Lines:
    n = a.size
    declared: list[Lines] = [rtl.logic(n, "active", "choice", "won")]
    starts: dict[str, str] = {}
    updates: list[Lines] = []
    rules: list[tuple[str, Lines]] = [("!enable", f"won = {dec(n, 0)};")] * a.gated
    awake = ["1'b1"] * n
    for client, cycles in a.rests.items():
        name, width = f"rest{client}_q", rtl.width_of(cycles)
        declared.append(rtl.logic(width, name))
        starts[name], awake[client] = dec(width, 0), f"{name} == {dec(width, 0)}"
        updates.append(f"if (won[{client}]) {name} <= {dec(width, cycles)};")
        updates.append(f"else if ({name} != {dec(width, 0)}) {name} <= {name} - 1'b1;")
    if a.burst:
        width = rtl.width_of(a.burst - 1)
        declared += [rtl.logic(n, "last_q"), rtl.logic(width, "repeats_q")]
        starts["last_q"] = dec(n, 0)
        allowed = f"repeats_q < {dec(width, a.burst - 1)}"
        rules.append((f"keep && (|(active & last_q)) && {allowed}", "won = last_q;"))
        updates += ["last_q <= won;", f"if (won != last_q) repeats_q <= {dec(width, 0)};"]
        updates.append(f"else if ({allowed}) repeats_q <= repeats_q + 1'b1;")
    for client, losses in a.patience.items():
        name, width = f"losses{client}_q", rtl.width_of(losses)
        declared.append(rtl.logic(width, name))
        starts[name], limit = dec(width, 0), dec(width, losses)
        rules.append((f"active[{client}] && {name} == {limit}", f"won = {_mask(n, [client])};"))
        updates.append(f"if (won[{client}] || !active[{client}]) {name} <= {dec(width, 0)};")
        updates.append(f"else if ((|won) && {name} != {limit}) {name} <= {name} + 1'b1;")
    paths: dict[int, list[str]] = {client: [] for client in range(n)}
    for group in a.root.groups:
        for place, member in enumerate(group.members):
            for client in _clients(member):
                paths[client].append(f"{group.name.lower()}_pick[{place}]")
    index = rtl.width_of(n - 1)
    numbered = f"for (int i = 0; i < {n}; i++) if (won[i]) winner = {index}'(i);"
    return [
        declared,
        GAP,
        f"assign active = req{f' & {rtl.joined(awake[::-1])}' * bool(a.rests)};",
        [_group_rtl(group, n) for group in a.root.groups],
        GAP,
        [f"assign choice[{client}] = {' && '.join(path)};" for client, path in paths.items()],
        rtl.comb(rtl.chain([*rules, ("", "won = choice;")])),
        rtl.registers(starts, updates),
        "assign grant = won;"
        if a.one_hot
        else ["assign granted = |won;", rtl.comb(f"winner = {dec(index, 0)};", numbered)],
    ]


def _mask(size: int, clients: list[int]) -> str:
    return f"{size}'b{sum(1 << client for client in clients):0{size}b}"


def _group_rtl(group: _Group, size: int) -> Lines:
    g, n = group.name.lower(), len(group.members)

    def by_member(vector: str) -> str:
        return rtl.joined(
            f"{vector}[{m}]" if isinstance(m, int) else f"|({vector} & {_mask(size, m.clients)})"
            for m in reversed(group.members)
        )

    asks, pick, served = f"{g}_asks", f"{g}_pick", f"{g}_served"
    lines: list[Lines] = [GAP, rtl.logic(n, asks, pick), f"assign {asks} = {by_member('active')};"]
    if group.policy == "fixed":
        return [lines, f"assign {pick} = {asks} & -{asks};"]
    lines += [rtl.logic(n, served), f"assign {served} = {by_member('won')};"]
    if group.policy == "recency":
        ahead = {(i, j): f"{g}_{i}_before_{j}_q" for j in range(n) for i in range(j)}
        lines.append(rtl.logic(1, *ahead.values()))
        for i in range(n):
            rivals = (
                f"!({asks}[{j}] && {ahead.get((j, i)) or '!' + ahead[i, j]})"
                for j in range(n)
                if j != i
            )
            lines.append(f"assign {pick}[{i}] = {asks}[{i}] && {' && '.join(rivals)};")
        moves = [
            f"{name} <= {served}[{j}] || ({name} && !{served}[{i}]);"
            for (i, j), name in ahead.items()
        ]
        return [lines, rtl.registers(dict.fromkeys(ahead.values(), "1'b1"), moves)]
    first, later = f"{g}_first_q", f"{g}_later"
    source = first if group.policy == "spin" else served
    rotated = f"{{{rtl.part(source, 0, n - 1)}, {source}[{n - 1}]}}"
    return [
        lines,
        rtl.logic(n, first, later),
        f"assign {later} = {asks} & -{first};",
        f"assign {pick} = |{later} ? {later} & -{later} : {asks} & -{asks};",
        rtl.registers(
            {first: dec(n, 1)},
            f"if (|{served}) {first} <= {served if group.policy == 'park' else rotated};",
        ),
    ]
