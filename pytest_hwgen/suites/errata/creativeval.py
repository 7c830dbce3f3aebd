"""The errata of CreativEval at commit 435e0f6."""

from pytest_hwgen.suites.errata import Erratum


def _never(ports: str, *values: int) -> Erratum:
    assume = " && ".join(f"{{{ports}}} != {value}" for value in values)
    return Erratum("the output is free for some input values", assume=assume)


_OTHER_MAP = Erratum("the reference departs from the prompt's map", compared=False)
_UNKNOWN_PART = Erratum("the prompt does not say what `mod_a` does", compared=False)

ERRATA = {
    "Exams_ece241_2013_q2": _never("a, b, c, d", 3, 8, 11, 12),
    "Exams_ece241_2014_q3": _OTHER_MAP,
    "Exams_m2014_q3": _never("x", 0, 1, 3, 5, 10, 13, 15),
    "Kmap1": _OTHER_MAP,
    "Kmap3": _OTHER_MAP,
    "Module_1": _UNKNOWN_PART,
    "Module_name": _UNKNOWN_PART,
    "Module_pos": _UNKNOWN_PART,
    "Vectorgates": Erratum("the prompt's words on out_not are cut short", free={"out_not": True}),
}
