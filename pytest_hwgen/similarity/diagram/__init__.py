"""From a canonical circuit to the block diagram that an engineer would draw of it.

Unlike the circuit, the diagram leaves out much that has an effect: resets, enables, constants, and
how a small formula is grouped.

blocks  the ports, registers, counters and operators
cones   the size and shape of the logic between them
fold    the small graph of both, for the network
"""
