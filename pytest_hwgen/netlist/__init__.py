"""Yosys's reading of a design, and the and-inverter graph that is made from it."""

from pytest_hwgen.netlist.reading import elaborated, for_yosys

__all__ = ["elaborated", "for_yosys"]
