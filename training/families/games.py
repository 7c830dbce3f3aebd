"""Controllers of games. The architectures of each differ in one part."""

from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Flag, Numbered
from training.nets import Net, Register, case, cat, either, fit, mux


@family((2, 1), (2, 2))
def tug_of_war(buttons: Net, restarts: Net) -> Architectures:
    """Each press pulls a light one place. Whoever pulls it to their end scores."""
    middle, restart = 1 + restarts.width, restarts.all()
    places = 2 * middle + 1
    down, up = (button & ~Flag().takes(button) for button in buttons)

    def game(rope: Callable[[Net, Net], Net]) -> Net:
        over = idioms.Wire()
        pulled = either("one of two", up ^ down, up & ~down | down & ~up) & ~over
        lamps = rope(pulled, over & restart)
        over.carries(lamps[0] | lamps[-1])
        scores = [parts.counter(4, end & restart) for end in (lamps[0], lamps[-1])]
        return cat(lamps, *scores)

    def shifted(pulled: Net, centre: Net) -> Net:
        lamps = Register(places, 1 << middle)
        moved = either("way", mux(up, lamps << 1, lamps >> 1), mux(down, lamps >> 1, lamps << 1))
        return lamps.takes(mux(centre, 1 << middle, moved), pulled | centre)

    def counted(pulled: Net, centre: Net) -> Net:
        def build(spare: int) -> Net:
            place = Register(3 + spare, middle)
            guarded = mux(pulled & up, place + 1, mux(pulled & down, place - 1, place))
            nested = mux(pulled, mux(up, place + 1, place - 1), place)
            return place.takes(mux(centre, middle, either("way", guarded, nested)))

        return blocks.decode(idioms.roomy(build), places)

    def tallied(pulled: Net, centre: Net) -> Net:
        ups, downs = (parts.counter(8, pulled & side, centre) for side in (up, down))
        return blocks.decode(either("grouping", ups - downs + middle, ups + middle - downs), places)

    return {
        "shift both ways": game(shifted),
        "counter": game(counted),
        "two tallies": game(tallied),
    }


@family((4, 1), (4, 2))
def blackjack_dealer(rank: Net, offers: Net) -> Architectures:
    """Draws to within four of 21, or of 31. One ace counts eleven if that does not bust."""
    goal, size = 11 + 10 * offers.width, 6
    offer, ace = offers.any() & rank.any(), rank.equals(1)
    value = either("court", mux(rank < 10, rank, 10), mux(fit(10, 4) < rank, 10, rank))

    def dealer(score: Callable[[Net, Net], Net]) -> Net:
        control = Numbered(4)
        drawing, _, standing, bust = control.at
        total = score(drawing & offer, standing | bust)
        over, short = parts.below(goal, total), parts.below(total, goal - 4)
        control.moves([(offer, 1, 0), (short, 0, (over, 3, 2)), 0, 0])
        return cat(total, drawing, standing, bust)

    def hard_total(take: Net, clear: Net) -> Net:
        hard = Register(size)
        return hard.takes(blocks.masked(~clear, parts.plus_if(take, hard, value)))

    def raised(take: Net, clear: Net) -> Net:
        hard, has_ace = hard_total(take, clear), Flag().follows(take & ace, clear)
        return parts.plus_if(has_ace & idioms.at_most(hard, goal - 10), hard, 10)

    def lowered(take: Net, clear: Net) -> Net:
        total, soft = Register(size), Flag()
        added = total + mux(ace & ~soft, 11, value)
        lower = (soft | ace) & parts.below(goal, added)
        total.takes(blocks.masked(~clear, parts.minus_if(lower, added, 10)), take | clear)
        soft.follows(take & ace, clear | take & lower)
        return total

    def both(take: Net, clear: Net) -> Net:
        high, has_ace = Register(size), Flag().follows(take & ace, clear)
        worth = mux(ace & ~has_ace, 11, value)
        high.takes(blocks.masked(~clear, parts.plus_if(take, high, worth)))
        return mux(parts.below(goal, high), hard_total(take, clear), high)

    return {"hard total": dealer(raised), "soft total": dealer(lowered), "both": dealer(both)}


@family((1, 1), (2, 1))
def nim_opponent(choice: Net, press: Net) -> Architectures:
    """Answers each move by leaving a multiple of one more than the largest move, if it can."""
    base = (1 << choice.width) + 1
    start, size = (13, 27)[choice.width - 1], 3 + choice.width
    wanted = choice.wide(size) + 1

    def game(remainder: Callable[[Net, Net, Net, Net], Net]) -> Net:
        control, pile, reply = Numbered(4), Register(size, start), idioms.Wire(size)
        waiting, answering, won, lost = control.at
        legal = press & idioms.at_most(wanted, pile)
        taken, move, again = mux(waiting, wanted, reply), waiting & legal | answering, won | lost
        rest = pile - taken
        pile.takes(mux(again, start, rest), move | again)
        surplus = remainder(pile, taken, move, again).wide(size)
        reply.carries(either("stall", mux(surplus.any(), surplus, 1), surplus | ~surplus.any()))
        empty = either("empty", ~rest.any(), pile.equals(taken))
        control.moves([(legal, (empty, 2, 1), 0), (empty, 3, 0), 0, 0])
        return cat(pile, won, lost)

    def tracked(_: Net, taken: Net, move: Net, again: Net) -> Net:
        residue = Register(choice.width + 1, start % base)
        small = taken[: residue.width]
        lowered = parts.plus_if(parts.below(residue, small), residue - small, base)
        return residue.takes(mux(again, start % base, lowered), move | again)

    return {
        "operator": game(lambda pile, *_: pile % base),
        "table": game(lambda pile, *_: parts.listed(pile, choice.width + 1, lambda n: n % base)),
        "running remainder": game(tracked),
    }


@family((3, 1), (4, 1))
def bowling_score(count: Net, roll: Net) -> Architectures:
    """With five or ten pins. A spare adds the next ball again, and a strike the next two."""
    rack, width = 5 * (count.width - 2), count.width + 4
    standing, second = Register(count.width, rack), Flag()
    felled = either(
        "tie", mux(count < standing, count, standing), mux(standing < count, standing, count)
    )
    cleared = either("cleared", felled.equals(standing), ~(count < standing))
    closes = cleared | second
    second.takes(~closes, roll)
    standing.takes(mux(closes, rack, standing - felled), roll)
    finish = roll & closes & parts.binary_timer(rack, roll & closes, fit(0, 1))
    fresh = Flag().takes(finish, roll)
    # A bonus is owed on this ball for the last ball, or for a strike before that.
    recent, strike = (Flag().takes(own & ~finish, roll) for own in (cleared, cleared & ~second))
    older = Flag().takes(strike & ~finish, roll)
    pins = felled.wide(width)

    def scored(add: Callable[[Net], Net]) -> Net:
        score = Register(width)
        return score.takes(add(blocks.masked(~fresh, score)), roll)

    weight = blocks.add3(recent.wide(2), older, 1)
    multiples = case(cat(recent, older), [pins, pins << 1, pins << 1, pins + (pins << 1)])
    bonus = idioms.total(blocks.masked(owed, pins) for owed in (recent, older))
    scores = {
        "multiplier": scored(lambda score: score + pins * weight),
        "select a multiple": scored(lambda score: score + multiples),
        "bonus register": scored(lambda score: score + pins) + scored(lambda score: score + bonus),
    }
    return {name: cat(score, second, fresh) for name, score in scores.items()}
