"""Yosys's one reading of a design, and the netlists that are made from it."""

from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.fallback import elaborated
from pytest_hwgen.netlist.reading import in_slang, read, remembered

__all__ = ["Refused", "elaborated", "in_slang", "read", "remembered"]
