from pytest_hwgen import Clocked, Problem


class Watchdog:
    def __init__(self) -> None:
        self.now = 0
        self.start = 0

    def step(self, kick: int) -> dict[str, int]:
        age = self.now - self.start
        self.now += 1
        if kick or age == 999:
            self.start = self.now
        return {"early": kick and age < 100, "late": not kick and age == 999}


def kick_at(*ages: int) -> list[dict[str, int]]:
    return [{"kick": cycle == age} for age in ages for cycle in range(age + 1)]


test_watchdog_timer = Problem(
    spec="""
    Build a windowed watchdog, which must be kicked neither too soon nor too late. Its age is 0 in
    the first cycle after a reset, and grows by 1 in each cycle.

    - `early` is high for a cycle in which `kick` is high and the age is below 100.
    - `late` is high for a cycle in which `kick` is low and the age is 999.

    The age is 0 again in the cycle after any kick, early or not, and in the one after age 999.
    """,
    bench=Clocked(
        Watchdog,
        after_reset={"early": 0, "late": 0},
        assume=True,
        stimulus=lambda rng: kick_at(
            rng.choice([0, 1, 99, 100, rng.randrange(30), rng.randrange(300)])
        ),
        workload=lambda rng: kick_at(rng.randint(100, 400)),
        cases=kick_at(99, 100, 0, 256, 512, 998, 999, 99, 1000, 1099, 1100, 2100),
    ),
    topics=["counter"],
)
