"""Controllers of games and protocols. The architectures of each differ in one part."""

from collections.abc import Callable, Sequence

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.idioms import Wire
from training.families.parts import Binary, Flag, Move, Numbered
from training.nets import Net, Register, case, cat, either, fit, mux


@family((4, 1, 1), (5, 2, 1))
def memory_game(seed: Net, key: Net, press: Net) -> Architectures:
    """Shows a tune that is a note longer in each round, and shows it again after a mistake."""
    rounds = 5 - key.width

    def generator(start: Net, load: Net, step: Net) -> Net:
        state = Register(seed.width)
        shifted = cat(state[1:], ~(state[0] ^ state[seed.width - 3]))
        state.takes(
            either(
                "load",
                mux(load, start, mux(step, shifted, state)),
                mux(step & ~load, shifted, mux(load, start, state)),
            )
        )
        return state[: key.width]

    def game(tune: Callable[[list[Net], Net, Net, Net, Net], Net]) -> Net:
        control, note, rewind, passed = Numbered(4), Wire(key.width), Wire(), Wire()
        idle, growing, showing, listening = control.at
        step = showing | listening & press
        level, index = parts.counter(rounds, passed), parts.counter(rounds, step, rewind)
        last, right = parts.reached(index, level), key.equals(note)
        passed.carries(listening & press & right & last)
        rewind.carries(growing | step & last | listening & press & ~right)
        note.carries(tune(control.at, level, index, step, rewind))
        won: Move = (parts.reached(level, rounds - 1), 0, 1)
        control.moves([(press, 1, 0), 2, (last, 3, 2), (press, (right, (last, won, 3), 2), 3)])
        return cat(blocks.masked(showing, note), showing, level, idle)

    def stored(at: list[Net], level: Net, index: Net, *_: Net) -> Net:
        fresh = generator(seed, at[0], at[1])
        return case(index, [parts.held(fresh, at[1] & hit) for hit in blocks.decode(level, rounds)])

    def replayed(at: list[Net], _level: Net, _index: Net, step: Net, rewind: Net) -> Net:
        return generator(parts.held(seed, at[0]), rewind, step)

    return {"store the tune": game(stored), "replay from the seed": game(replayed)}


@family((2, 1), (2, 2))
def disc_dropper(column: Net, drops: Net) -> Architectures:
    """Two players drop discs into four columns in turn. A full board is emptied."""
    rows, chosen = 2 + drops.width, blocks.decode(column, 4)

    def board(stack: Callable[[list[Net], Net], tuple[Net, Net]]) -> Net:
        legal, over, red = Wire(), Wire(), Flag()
        hits = list(blocks.masked(legal, chosen))
        landing, full = stack(hits, over)
        legal.carries(drops.any() & ~idioms.bit_at(full, column))
        over.carries(full.all())
        red.takes(blocks.masked(~over, red ^ legal))
        reds = [Register(rows) for _ in hits]
        for discs, hit in zip(reds, hits, strict=True):
            discs.takes(blocks.masked(~over, mux(hit & red, discs | landing, discs)))
        return cat(case(column, reds), landing, red, over)

    def counted(sharing: bool) -> Callable[[list[Net], Net], tuple[Net, Net]]:
        def stack(hits: list[Net], over: Net) -> tuple[Net, Net]:
            heights = [Register(rows.bit_length()) for _ in hits]
            own = case(column, heights)
            raised = own + 1
            for height, hit in zip(heights, hits, strict=True):
                following = mux(hit, raised, height) if sharing else parts.plus_if(hit, height)
                height.takes(blocks.masked(~over, following))
            return blocks.decode(own, rows), cat(*(parts.reached(h, rows) for h in heights))

        return stack

    def filled(hits: list[Net], over: Net) -> tuple[Net, Net]:
        bars = [idioms.history(fit(1, 1), rows, hit, over) for hit in hits]
        own = case(column, bars)
        landing = either("edge", cat(1, own[:-1]) & ~own, cat(1, own[:-1]) ^ own)
        return landing, cat(*(either("ends", bar[-1], bar.all()) for bar in bars))

    return {
        "a counter each": board(counted(False)),
        "shared incrementer": board(counted(True)),
        "thermometers": board(filled),
    }


@family((2, 4, 1), (2, 6, 1))
def snake_game(heading: Net, cell: Net, tick: Net) -> Architectures:
    """Crawls over a board that wraps round. Tells if it covers a cell or has bitten itself."""
    size = cell.width
    length, across = size // 2 + 1, 1 << size // 2

    def offset(way: Net) -> Net:
        steps = [fit(n, size) for n in (1, across, -1, -across)]
        return either(
            "steps",
            case(way, steps),
            mux(way[1], mux(way[0], steps[3], steps[2]), mux(way[0], steps[1], steps[0])),
        )

    head = Register(size)
    head.takes(parts.plus_if(tick, head, offset(heading)))

    def game(body: Sequence[Net]) -> Net:
        bitten = ~idioms.none(map(head.equals, body))
        covered = ~idioms.none(map(cell.equals, [head, *body]))
        return cat(head, Flag().takes(covered), Flag().takes(bitten))

    places: list[Net] = [head]
    traced: list[Net] = [head]
    way = heading
    for n in range(1, length + 1):
        places.append(Register(size, -n).takes(places[-1], tick))
        way = parts.held(way, tick)
        traced.append(traced[-1] - offset(way))
    tail = blocks.decode(parts.counter(length, tick), length)
    slots = [Register(size, n - length).takes(head, tick & hit) for n, hit in enumerate(tail)]
    return {
        "shift the places": game(places[1:]),
        "retrace the headings": game(traced[1:]),
        "overwrite the tail": game(slots),
    }


@family((2, 2, 1), (3, 3, 1))
def craps_table(first: Net, second: Net, roll: Net) -> Architectures:
    """Faces count from zero. A first roll that decides nothing must come again before the mean."""
    bits, mean = first.width, (1 << first.width) - 1
    losers = (0, 1, 2 * mean)

    def table(total: Net, shows: Callable[[int], Net], same: Binary) -> Net:
        control, bank = Numbered(4), Register(bits + 2, 8)
        opening, chasing, won, lost = control.at
        made = same(total, parts.held(total, opening & roll))
        natural, craps = shows(mean), ~idioms.none(map(shows, losers))
        control.moves(
            [(roll, (natural, 2, (craps, 3, 1)), 0), (roll, (made, 2, (natural, 3, 1)), 1), 0, 0]
        )
        bank.takes(parts.minus_if(lost, parts.plus_if(won, bank)))
        return cat(chasing, won, lost, bank)

    added = idioms.roomy(lambda spare: first.wide(bits + 1 + spare) + second)
    listed = blocks.table(cat(first, second), bits + 1, lambda value: sum(divmod(value, mean + 1)))
    hot = either(
        "order",
        *(
            blocks.decode(a, mean + 1).wide(2 * mean + 1) << b
            for a, b in ((first, second), (second, first))
        ),
    )
    return {
        "adder": table(added, added.equals, Net.equals),
        "table": table(listed, listed.equals, Net.equals),
        "one-hot": table(
            hot, lambda n: hot[n], lambda a, b: either("meet", (a & b).any(), a.equals(b))
        ),
    }


@family((1, 1), (1, 2))
def penalty_shootout(goal: Net, kicks: Net) -> Architectures:
    """Three or five rounds, then sudden death. It ends once one side cannot be caught."""
    rounds, kick = 1 + 2 * kicks.width, kicks.any()
    size = (2 * rounds).bit_length()

    def match(judge: Callable[[list[Net], Net, Net, Net], tuple[Net, Net]]) -> Net:
        control, later = Numbered(6), Register(size - 1, rounds - 1)
        home, between, away, after, home_won, away_won = control.at
        over, final = home_won | away_won, ~later.any()
        later.takes(mux(over, rounds - 1, parts.minus_if(after & ~final, later)))
        goals = [side & kick & goal for side in (home, away)]
        ahead, behind = judge(goals, over | after & final, later.wide(size), between)
        judged: list[Move] = [(ahead, 4, (behind, 5, following)) for following in (2, 0)]
        control.moves([(kick, 1, 0), judged[0], (kick, 3, 2), judged[1], 0, 0])
        return cat(home, away, home_won, away_won, later)

    def scores(goals: list[Net], clear: Net, later: Net, owed: Net) -> tuple[Net, Net]:
        ours, theirs = (parts.counter(1 << size - 1, goal, clear) for goal in goals)
        return parts.below(blocks.add3(later, theirs, owed), ours), parts.below(
            later + ours, theirs
        )

    def margin(goals: list[Net], clear: Net, later: Net, owed: Net) -> tuple[Net, Net]:
        lead = Register(size, rounds)
        moved = either(
            "count",
            mux(goals[0], lead + 1, mux(goals[1], lead - 1, lead)),
            lead + goals[0] - goals[1],
        )
        lead.takes(mux(clear, rounds, moved))
        return parts.below(blocks.add3(later, rounds, owed), lead), parts.below(
            lead + later, rounds
        )

    def sliding(goals: list[Net], clear: Net, later: Net, owed: Net) -> tuple[Net, Net]:
        level = (1 << rounds) - 1
        bar = Register(2 * rounds, level)
        bar.takes(mux(clear, level, mux(goals[0], cat(1, bar[:-1]), mux(goals[1], bar >> 1, bar))))
        return idioms.bit_at(cat(bar[rounds:], 0), later + owed), ~idioms.bit_at(
            parts.mirrored(bar[:rounds]), later
        )

    return {"two scores": match(scores), "the lead": match(margin), "thermometer": match(sliding)}


@family((2,), (3,))
def frame_aligner(word: Net) -> Architectures:
    """Locks after a few frames in a row open with the marker, and lets go after as many do not."""
    run, marker = 1 + word.width, word.all()

    def aligner(confidence: Callable[[Net], tuple[Net, Net]]) -> Net:
        hunting = Wire()
        place = parts.counter(4, either("wait", ~hunting | marker, ~(hunting & ~marker)))
        opening = ~place.any()
        lost, locked = confidence(opening)
        # The frame in which the lock was lost runs to its end before the hunt begins.
        hunting.carries(lost & opening)
        return cat(parts.held(word, locked & ~opening), place, locked)

    def counted(check: Net) -> tuple[Net, Net]:
        locked = Flag()
        against = either("against", marker ^ locked, mux(locked, ~marker, marker))
        count = parts.counter(run, check, check & ~against)
        locked.takes(marker, check & against & parts.reached(count, run - 1))
        return ~locked & ~count.any(), locked

    def remembered(check: Net) -> tuple[Net, Net]:
        seen = idioms.history(marker, run - 1, check)
        locked = Flag().follows(check & marker & seen.all(), check & ~marker & ~seen.any())
        return ~locked & ~seen[0], locked

    def unrolled(check: Net) -> tuple[Net, Net]:
        moves: list[Move] = [(marker, s + 1, 0) for s in range(run)]
        moves += [(marker, run, (s + 1) % (2 * run)) for s in range(run, 2 * run)]
        at = Numbered(2 * run).moves(moves, check)
        return at[0], either("locked", blocks.any_of(at[run:]), ~blocks.any_of(at[:run]))

    return {
        "flag and counter": aligner(counted),
        "history": aligner(remembered),
        "table": aligner(unrolled),
    }


@family((2, 1), (3, 2))
def station_poller(answers: Net, ticks: Net) -> Architectures:
    """Polls each station in turn, and raises an alarm while any has missed three polls in a row."""
    stations, answer, tick = 1 + answers.width, answers.all(), ticks.any()
    control = Numbered(3)
    asking, waiting, noting = control.at
    late = tick & parts.binary_timer(1 + ticks.width, tick, ~waiting)
    control.moves([1, (answer | late, 2, 1), 0])
    heard, station = Flag().takes(answer, waiting), parts.counter(stations, noting)

    def noted(misses: Net) -> Net:
        return blocks.masked(~heard, parts.plus_if(~parts.reached(misses, 3), misses))

    def poller(own: Net, counts: Sequence[Net]) -> Net:
        alarm = ~idioms.none(parts.reached(count, 3) for count in counts)
        return cat(asking, station, own, alarm)

    separate, shared, wheel = ([Register(2) for _ in range(stations)] for _ in range(3))
    current = case(station, shared)
    following = noted(current)
    for n, hit in enumerate(blocks.masked(noting, blocks.decode(station, stations))):
        separate[n].takes(noted(separate[n]), hit)
        shared[n].takes(following, hit)
        wheel[n].takes(wheel[n + 1] if n + 1 < stations else noted(wheel[0]), noting)
    return {
        "a counter each": poller(case(station, separate), separate),
        "shared incrementer": poller(current, shared),
        "rotating counts": poller(wheel[0], wheel),
    }
