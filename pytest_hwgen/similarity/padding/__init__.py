"""Removes padding: logic that a solver proves to be constant, repeated or unobservable.

removal       runs the passes until none finds anything, and rebuilds the circuit after each
equivalence   finds signals that are constant, or equal to one that they are computed from
masking       finds logic that no output can observe
chunks        tells padding from the small redundancies of ordinary designs
model         a circuit as a transition system, with its state after a reset
order         numbers the nodes by structure, so that no proof depends on names or source order
operators     adders, multipliers and dividers as gates
system        the and-inverter graph, and its random simulation
solver        SAT queries, within a budget that counts work and never time
induction     proves signals equal in every cycle
reachability  proves that no reachable state makes a signal high
"""
