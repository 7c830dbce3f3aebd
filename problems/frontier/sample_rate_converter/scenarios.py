"""The plans that the tests play."""

from random import randint, uniform

from plan import Plan


def near_unity():
    """The shortest periods, at which jitter and the clock crossing count for most."""
    plan = Plan(12, s_period=uniform(1.3, 1.4))
    plan.add(
        uniform(12.03, 12.3), ["edge", "low", "quiet", "high", "low edge"], swing=11.9, drift=-1
    )
    return plan.add(uniform(13, 13.3), ["edge", "low", "even", "odd", "middle"], drift=1)


def decimating():
    kinds = ["edge", "stop edge", "low", "stop", "high", "stop"]
    plan = Plan(24, s_period=uniform(0.7, 0.8)).add(uniform(12.03, 12.6), kinds)
    # At these ratios, a tone in the stopband has an image close to the stopband's edge.
    plan.add(uniform(16.2, 16.6), ["edge", "stop edge", "low edge", "stop"])
    return plan.add(uniform(14, 15.3), ["low edge", "stop", "edge", "stop"])


def interpolating():
    """T / P avoids 1.5, at which clipping would leave too few phases of a tone to fit."""
    kinds = ["edge", "low", "middle", "over", "high", "low edge", "edge", "low"]
    return Plan(randint(12, 15)).add(uniform(22.9, 23.7), kinds, drift=1, swing=uniform(4, 6))


def crossing_unity():
    """The input becomes the faster side, and later stops for a while."""
    ticks = randint(18, 21)
    plan = Plan(ticks)
    first = ticks * uniform(1.01, 1.03)
    plan.add(first, ["high", "low"], drift=uniform(-1, 1))
    plan.add(first * 0.945, ["edge", "low", "odd", "even"])
    return plan.add(
        uniform(12.03, 12.4), ["high", "low", "stop", "middle"], pause=uniform(200, 600)
    )


def large_changes():
    """From one end of the range to the other, and back."""
    plan = Plan(randint(13, 23))
    plan.add(uniform(12.03, 13), ["edge", "low", "quiet"], swing=11.9)
    plan.add(uniform(21, 23.9), ["edge", "low", "high", "middle", "low edge", "edge"], drift=-1)
    return plan.add(uniform(12.03, 14), ["edge", "low"])


def through_a_simple_ratio():
    """T drifts through 3 / 4 of P, so an estimate of the ratio takes each value near that."""
    return Plan(20).add(14.99, ["low"] * 6, drift=1)


def at_a_simple_ratio():
    """Ticks fall on only two phases of the input, so the errors of a kernel don't average out."""
    return Plan(12).add(24, ["low edge"], drift=0)


def unfinished():
    """For a reset in mid-search."""
    return Plan(randint(20, 23)).add(uniform(12.03, 23.95), [])
