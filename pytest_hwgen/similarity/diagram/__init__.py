"""From a canonical circuit to the block diagram that an engineer would draw of it.

Unlike the circuit, the diagram leaves out much that has an effect: resets, enables, constants, and
how a small formula is grouped.

redraw    stray latches, and sums that stand for something else
blocks    the ports, registers, counters, state machines and operators
counters  which registers count
gates     what each gate adds
cones     the size and shape of the logic between blocks
fold      the small graph of both, for the network
"""
