"""From a canonical circuit to the block diagram that an engineer would draw of it.

Unlike the circuit, the diagram leaves out much that has an effect: resets, enables, constants, and
how a small formula is grouped.

redraw    removes accidental latches, and rewrites arithmetic idioms
blocks    finds the ports, registers, counters, state machines and operators
counters  tells which registers are counters
gates     the area that each gate counts for
cones     the size and shape of the logic between blocks
fold      groups the blocks into a small graph for the network
"""
