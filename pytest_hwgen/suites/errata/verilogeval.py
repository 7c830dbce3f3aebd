"""The errata of VerilogEval at commit c498220, for both of its datasets."""

from pytest_hwgen.suites.errata import Erratum


def _one_hot(port: str) -> Erratum:
    return Erratum("the state is one-hot", assume=f"{port} != 0 && ({port} & {port} - 1) == 0")


_NO_POWER_UP = Erratum("the prompt gives no power-up value", power_up="unstated")
_TESTS_FOR_X = Erratum(
    "the reference tests its state for X, which no circuit can",
    repair=(r"\|\s*state\s*===\s*1\s*'b\s*x", "0"),
    measured=False,
)

ERRATA = {
    "Prob028_m2014_q4a": Erratum("the reference is a latch without a clock", compared=False),
    "Prob034_dff8": _NO_POWER_UP,
    "Prob062_bugs_mux2": Erratum(
        "its prompt's code selects `a` while `sel` is 0, and its testbench wants `b`", broken=True
    ),
    "Prob063_review2015_shiftcount": Erratum(
        "the two enables are never high together", assume="!(shift_ena && count_ena)"
    ),
    "Prob070_ece241_2013_q2": Erratum(
        "four input values never occur",
        assume=" && ".join(f"{{a, b, c, d}} != {value}" for value in (3, 8, 11, 12)),
    ),
    "Prob074_ece241_2014_q4": Erratum("the flops start at zero", power_up="stated"),
    "Prob079_fsm3onehot": _one_hot("state"),
    "Prob091_2012_q2b": _one_hot("y"),
    "Prob093_ece241_2014_q3": Erratum(
        "its prompt's map has a 1 at abcd=1011, and its testbench wants a 0", broken=True
    ),
    "Prob099_m2014_q6c": _one_hot("y"),
    "Prob104_mt2015_muxdff": _NO_POWER_UP,
    "Prob143_fsm_onehot": _one_hot("state"),
    "Prob149_ece241_2013_q4": Erratum(
        "its prompt sets `dfr` after the level rises, and its testbench wants that after it falls",
        broken=True,
    ),
    "Prob150_review2015_fsmonehot": _one_hot("state"),
    "Prob151_review2015_fsm": _TESTS_FOR_X,
    "Prob153_gshare": Erratum(
        "its testbench wants the counters reset to 1, and its prompt gives no value", broken=True
    ),
    "Prob156_review2015_fancytimer": _TESTS_FOR_X,
}
