"""Controllers of appliances. The architectures of each differ in one part."""

from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.idioms import Wire
from training.families.parts import (
    Binary,
    Encoding,
    Flag,
    Move,
    Numbered,
    Timer,
)
from training.nets import Net, Register, case, cat, either, fit, mux


@family((2, 2, 1), (2, 2, 2))
def canal_lock(boats: Net, level: Net, limits: Net) -> Architectures:
    """Shuts a gate, runs the water to the other side's level, and opens the gate there."""
    phases = 2 + limits.width

    def machine(encoding: Encoding) -> Net:
        control = encoding(2 * phases)
        moored, shutting, flowing = (control.at[n::phases] for n in range(3))
        waiting = moored[0] | moored[1]
        rested = idioms.countdown(fit(3, 2), ~waiting, waiting)
        moves: list[Move] = []
        for side in (0, 1):
            first = side * phases
            waits = [rested & boats[1 - side], limits[0], level[1 - side], *list(limits)[1:]]
            moves += [(wait, (s + 1) % (2 * phases), s) for s, wait in enumerate(waits, first)]
        control.moves(moves)
        moving = [s for n, s in enumerate(control.at) if n % phases]
        return cat(*moored, *shutting, *flowing, either("warning", ~waiting, blocks.any_of(moving)))

    return parts.encodings(machine)


@family((3, 3, 1), (5, 5, 2))
def refrigerator(temperature: Net, setting: Net, ticks: Net) -> Architectures:
    """The compressor rests after each run, and defrosts once it has run for long enough."""
    tick, rest, frost = ticks.any(), 2 + 3 * ticks.width, 7 * ticks.width
    warm, cold = parts.below(setting, temperature), parts.below(temperature, setting)

    def machine(timer: Timer) -> Net:
        control = Numbered(4)
        idle, cooling, defrosting, resting = control.at
        paused = either("paused", defrosting | resting, ~(idle | cooling))
        iced = tick & timer(frost, cooling & tick, defrosting)
        over = tick & timer(rest, tick, ~paused)
        control.moves([(warm, 1, 0), (iced, 2, (cold, 3, 1)), (over, 3, 2), (over, 0, 3)])
        return cat(cooling, defrosting, ~defrosting & ~idle)

    return {name: machine(timer) for name, timer in parts.TIMERS.items()}


@family((3, 5, 3, 1), (5, 8, 4, 1))
def fuel_dispenser(price: Net, prepaid: Net, lifted: Net, pulse: Net) -> Architectures:
    """Pumps at the price that held at the start, until the money or the meter runs out."""
    width, out = price.width + lifted.width, lifted.any()

    def dispenser(charge: Callable[[Net, Net, Net, Net], Net]) -> Net:
        control, volume = Numbered(4), Register(lifted.width)
        idle, zeroing, pumping, stopped = control.at
        rate, credit, flow = parts.held(price, idle & out), parts.held(prepaid, idle & out), Wire()
        volume.takes(blocks.masked(~zeroing, parts.plus_if(flow, volume)))
        cost = charge(rate, volume, flow, zeroing)
        enough = ~parts.below(cost, credit) | volume.all()
        flow.carries(pumping & pulse & ~enough)
        control.moves([(out, 1, 0), 2, (out, (enough, 3, 2), 0), (out, 3, 0)])
        return cat(volume, blocks.masked(pumping | stopped, cost), pumping & ~enough)

    def added(rate: Net, _: Net, flow: Net, clear: Net) -> Net:
        def build(spare: int) -> Net:
            cost = Register(width + spare)
            return cost.takes(blocks.masked(~clear, parts.plus_if(flow, cost, rate)))

        return idioms.roomy(build)

    return {
        "running total": dispenser(added),
        "multiplier": dispenser(lambda rate, volume, *_: rate.wide(width) * volume),
        "shift and add": dispenser(
            lambda rate, volume, *_: blocks.shift_and_add(rate, volume, width)
        ),
    }


@family((2, 3, 1), (2, 3, 2))
def parcel_sorter(label: Net, blocked: Net, ticks: Net) -> Architectures:
    """Pushes each parcel off the belt at its chute, and counts those that find it blocked."""
    tick, spacing = ticks.any(), ticks.width
    distances = [1 + spacing * chute for chute in (1, 2, 3)]

    def sorter(due: list[Net]) -> Net:
        arriving = blocks.masked(tick, cat(*due))
        missed = (arriving & blocked).any()
        return cat(parts.held(arriving & ~blocked), parts.counter(8, missed))

    belt = [label]
    for _ in range(distances[-1]):
        belt.append(parts.held(belt[-1], tick))
    slots = 4 * spacing
    head = parts.counter(slots, tick)
    table = [parts.held(label, tick & hit) for hit in blocks.decode(head, slots)]

    def looked_up(distance: int) -> Net:
        back = either("back", head - fit(distance, head.width), head + -distance % slots)
        return case(back if distance < slots else head, table)

    chutes = list(enumerate(distances, 1))
    return {
        "labels ride along": sorter([belt[far].equals(n) for n, far in chutes]),
        "a line for each chute": sorter(
            [idioms.history(label.equals(n), far, tick)[-1] for n, far in chutes]
        ),
        "circular table": sorter([looked_up(far).equals(n) for n, far in chutes]),
    }


@family((2, 1, 1, 1), (3, 1, 1, 2))
def gas_burner(demands: Net, flame: Net, acknowledge: Net, ticks: Net) -> Architectures:
    """Purges, sparks and burns, and locks out after a few sparks in a row that fail."""
    heat, tick, tries = demands.any(), ticks.any(), demands.width

    def machine(encoding: Encoding) -> Net:
        control = encoding(6)
        idle, purging, sparking, burning, cooling, locked = control.at
        timed = purging | cooling
        over = tick & parts.binary_timer(1 + 2 * ticks.width, tick, ~timed)
        failed = sparking & tick & ~flame
        last = parts.reached(parts.counter(tries, failed, burning), tries - 1)
        control.moves(
            [
                (heat, 1, 0),
                (over, (heat, 2, 0), 1),
                (flame, 3, (tick, (last, 5, 1), 2)),
                (heat & flame, 3, 4),
                (over, 0, 4),
                (acknowledge, 0, 5),
            ]
        )
        gas = sparking | burning
        return cat(either("fan", timed | gas, ~(idle | locked)), gas, sparking, locked)

    return parts.encodings(machine)


@family((3, 1, 2), (3, 2, 3))
def radio_tuner(button: Net, preset: Net, signal: Net) -> Architectures:
    """Buttons 0 and 1 seek up and down, 2 and 3 step, 6 stores a preset and 7 recalls it."""
    size, found = 2 + 2 * preset.width, signal.all()

    def tuner(moved: Binary) -> Net:
        station, seeking, backward = Register(size), Flag(), Flag()
        seek, step = (~seeking & button[1:].equals(n) for n in (0, 1))
        store, recall = (~seeking & button.equals(n) for n in (6, 7))
        seeking.follows(seek, seeking & found)
        backward.takes(button[0], seek)
        saved = [
            parts.held(station, store & hit) for hit in blocks.decode(preset, 1 << preset.width)
        ]
        following = moved(station, mux(seeking, backward, button[0]))
        station.takes(mux(recall, case(preset, saved), following), recall | step | seeking & ~found)
        return cat(station, seeking)

    def shared(station: Net, down: Net) -> Net:
        return station + either("step", mux(down, fit(-1, size), 1), cat(1, down.repeat(size - 1)))

    return {
        "two operators": tuner(lambda station, down: mux(down, station - 1, station + 1)),
        "shared adder": tuner(shared),
        "toggle chain": tuner(lambda n, down: n ^ blocks.toggles(idioms.flipped(down, n))),
    }


@family((4, 1), (6, 2))
def automatic_gearbox(speed: Net, ticks: Net) -> Architectures:
    """Changes up and down at speeds that overlap, and holds each new gear for a while."""
    unit, top = 1 << speed.width - 4, (1 << speed.width) - 1
    ups, downs = [n * unit for n in (4, 8, 13)], [n * unit for n in (2, 6, 10)]

    def gearbox(wishes: Callable[[Net], tuple[Net, Net]]) -> Net:
        gear, change = Register(2), Wire()
        up, down = wishes(gear)
        settled = idioms.countdown(fit(1 + ticks.width, 2), change, ticks.any())
        change.carries(settled & (up | down))
        gear.takes(
            either("order", mux(up, gear + 1, gear - 1), mux(down, gear - 1, gear + 1)), change
        )
        return cat(blocks.decode(gear, 4), ~settled)

    def separate(gear: Net) -> tuple[Net, Net]:
        fast = [either("bound", fit(n, speed.width) < speed, ~(speed < n + 1)) for n in ups]
        return case(gear, [*fast, 0]), case(gear, [0, *(speed < n for n in downs)])

    def shared(gear: Net) -> tuple[Net, Net]:
        return parts.below(case(gear, [*ups, top]), speed), parts.below(
            speed, case(gear, [0, *downs])
        )

    def mapped(gear: Net) -> tuple[Net, Net]:
        def row(value: int) -> int:
            return sum(value > n for n in ups) + 4 * sum(value >= n for n in downs)

        lowest, highest = blocks.words(blocks.table(speed, 4, row), 2)
        return parts.below(gear, lowest), parts.below(highest, gear)

    return {
        "a comparator each": gearbox(separate),
        "shared comparators": gearbox(shared),
        "map of speeds": gearbox(mapped),
    }


@family((3, 1, 1), (4, 1, 1))
def tool_changer(tool: Net, start: Net, notch: Net) -> Architectures:
    """Unclamps, turns a carousel the shorter way to the tool, and clamps it."""
    size = tool.width

    def changer(carousel: Callable[[Net, Net, Net, Net], tuple[Net, Net]]) -> Net:
        control, there, gap = Numbered(4), Wire(), Wire(size)
        idle, _, turning, clamping = control.at
        load, motor = idle & start, turning & ~there
        backward = Flag().takes(gap[-1], load)
        place, arrived = carousel(load, motor & notch, backward, gap)
        there.carries(arrived)
        gap.carries(tool - place)
        control.moves([(start, 1, 0), 2, (there, 3, 2), 0])
        return cat(motor & ~backward, motor & backward, idle | clamping, blocks.masked(idle, place))

    def tracked(load: Net, step: Net, backward: Net, _: Net) -> tuple[Net, Net]:
        place = Register(size)
        place.takes(mux(backward, place - 1, place + 1), step)
        return place, place.equals(parts.held(tool, load))

    def measured(load: Net, step: Net, _: Net, gap: Net) -> tuple[Net, Net]:
        distance = either(
            "magnitude", mux(gap[-1], -gap, gap), idioms.flipped(gap[-1], gap) + gap[-1]
        )
        return parts.held(tool, load), idioms.countdown(distance, load, step)

    def ringed(load: Net, step: Net, backward: Net, _: Net) -> tuple[Net, Net]:
        hot = Register(1 << size, 1)
        hot.takes(mux(backward, blocks.rotated(hot, hot.width - 1), blocks.rotated(hot)), step)
        return blocks.encode(hot), idioms.bit_at(hot, parts.held(tool, load))

    return {
        "track the place": changer(tracked),
        "count the distance": changer(measured),
        "ring": changer(ringed),
    }


@family((3, 3), (4, 4))
def pacemaker(atrium: Net, ventricle: Net) -> Architectures:
    """Paces each chamber that does not beat in time, and is deaf for a while after the second."""
    periods = ([6, 3, 4], [11, 5, 7])[atrium.width - 3]
    beats = [atrium.all(), ventricle.all()]

    def device(timers: Callable[[list[Net], Net], Net]) -> Net:
        control, late = Numbered(3), Wire()
        sensed = [at & beat for at, beat in zip(control.at, beats, strict=False)]
        late.carries(timers(control.at, late | sensed[0] | sensed[1]))
        control.moves([(late | beats[0], 1, 0), (late | beats[1], 2, 1), (late, 0, 2)])
        paces = (at & late & ~beat for at, beat in zip(control.at, beats, strict=False))
        return cat(*(Flag().takes(pace) for pace in paces), control.at[2])

    def chosen(at: list[Net], options: list[Net]) -> Net:
        return either(
            "select",
            mux(at[0], options[0], mux(at[1], *options[1:])),
            blocks.one_hot_mux(at, options),
        )

    def separate(at: list[Net], _: Net) -> Net:
        return chosen(
            at, [parts.binary_timer(n, own, ~own) for n, own in zip(periods, at, strict=True)]
        )

    def shared(at: list[Net], restart: Net) -> Net:
        def build(spare: int) -> Net:
            count = Register(atrium.width + spare)
            count.takes(blocks.masked(~restart, count + 1))
            return parts.reached(count, chosen(at, [fit(n - 1, atrium.width) for n in periods]))

        return idioms.roomy(build)

    def tapped(at: list[Net], restart: Net) -> Net:
        filled = idioms.history(fit(1, 1), periods[0] - 1, clear=restart)
        return chosen(at, [filled[n - 2] for n in periods])

    return {
        "a timer each": device(separate),
        "shared timer": device(shared),
        "shift register": device(tapped),
    }
