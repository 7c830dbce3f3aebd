"""Reduces a netlist to a canonical form, so that many ways of writing a circuit give one hash.

cells        reads Yosys's netlist bit by bit, so that a loop and its vector form are the same
circuit      the bit-level circuit, which drops redundant gates as it is built
arithmetic   adders, comparators and multipliers, which are not split into gates
selection    trees of multiplexers as truth tables, so that `if`, `?:` and `case` are the same
rows         tells which of those are lookup tables
machines     finds the state registers of state machines
normalise    the passes that lead to the canonical circuit
fingerprint  the canonical circuit's hash
extract      runs all these steps, has padding removed, and makes the block diagram
"""
