"""One form for the many ways of writing a circuit.

cells        Yosys's netlist, bit by bit, so that a loop and its vector form are the same
circuit      the nodes, which drop logic without effect as they are made
arithmetic   adders, comparators and multipliers, which stay whole
selection    trees of multiplexers as truth tables, so that `if`, `?:` and `case` are the same
rows         which of those tables are written row by row
machines     which registers hold a state machine's state
normalise    the passes that lead to the canonical circuit
fingerprint  its hash
extract      all of that and the diagram, for a child process
"""
