"""Whether a design is really built from the modules that it was given."""

import functools
import re

from pytest_hwgen import verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.similarity.reading import in_yosys, remembered, structure
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_LIMITS = process.Limits(cpu_s=60)
_VERDICTS: Cache[bool | str] = Cache("uses-given", bool | str, ("netlist", "similarity"))


def uses_given(design: Design, given: str) -> bool:
    """Whether each module in `given` is instantiated unchanged, and an output depends on it.

    Raises `NoGraph` where the design can't be read.
    """
    return remembered(_VERDICTS, (design.key, given), lambda: _uses(design, given))


def _uses(design: Design, given: str) -> bool:
    from pytest_hwgen.similarity.canonical import extract

    names = _module_names(given)
    if in_yosys(extract.modules_with_effect, design, names, keep_hierarchy=True) != names:
        return False
    return all(_unchanged(design.source, given, name) for name in names)


@functools.cache
def _module_names(given: str) -> list[str]:
    from pytest_hwgen.similarity.canonical import extract

    return sorted(process.call(extract.module_names, given, limits=_LIMITS))


def _unchanged(source: str, given: str, name: str) -> bool:
    # A given module may itself use one that the answer has to write.
    ours = verilog.read_design(given, top=name, given=source, origin="the given modules")
    theirs = verilog.read_design(source, top=name, origin="the answer")
    if ours.key == theirs.key:
        return True
    # A graph shows a module at its default parameters only, and could hide a change at others.
    fixed = not any(re.search(r"\bparameter\b|#", module.source) for module in (ours, theirs))
    return fixed and structure(ours).hash == structure(theirs).hash
