"""The buffers, the crossbar and the credit counts, which check every exact rule."""

from collections import deque

from domain import fail
from links import ADAPTIVE, ESCAPE, PORTS, URGENT, VCS, minimal_outputs

MOST_DRY_EDGES, MOST_READY_EDGES = 8, 64


class Input:
    def __init__(self):
        self.buffer = {}
        """The VC and packet of the flit at each address that is in use."""
        self.queues = [deque() for _ in VCS]
        """Each VC's addresses, the oldest first."""
        self.outstanding, self.dry_edges, self.ready_edges = [0] * 3, [0] * 3, [0] * 3
        self.bulk_flits = 0


class Scoreboard:
    """At each edge, call `count_waits` and then the methods for its events, in their order here."""

    def __init__(self, here, slots, depth):
        self._here, self._slots = here, slots
        self.inputs = [Input() for _ in PORTS]
        self.credits = {(output, vc): depth for output in PORTS for vc in VCS}
        self.finished = {}
        """The edge at which each urgent packet left, by its input and its edge of creation."""
        self._owned = set()

    def count_waits(self):
        for port, state in enumerate(self.inputs):
            for vc, queue in enumerate(state.queues):
                if state.dry_edges[vc] == MOST_DRY_EDGES:
                    fail(f"VC {vc} of input {port} was dry for 8 edges, and must have had a credit")
                if state.ready_edges[vc] == MOST_READY_EDGES:
                    fail(
                        f"starvation: the oldest flit of VC {vc} of input {port} was ready at "
                        "64 edges, and must have left"
                    )
                if queue:
                    state.ready_edges[vc] += self._is_ready(*state.buffer[queue[0]])
                elif vc != ADAPTIVE and not state.outstanding[vc]:
                    state.dry_edges[vc] += 1

    def _is_ready(self, vc, packet):
        if packet.route:
            return self.credits[packet.route] > 0
        output = minimal_outputs(self._here, packet.x, packet.y)[0]
        route = output, URGENT if vc == URGENT else ESCAPE
        return self.credits[route] > 0 and route not in self._owned

    def leave(self, now, port, address, route):
        state = self.inputs[port]
        if address not in state.buffer:
            fail(f"output {route[0]} reads address {address} of input {port}, which holds no flit")
        vc, packet = state.buffer.pop(address)
        if state.queues[vc].popleft() != address:
            problem = "an older flit of its VC must leave first"
        else:
            problem = self._broken_rule(vc, packet, route)
        if problem:
            fail(
                f"flit {packet.departed + 1} of {packet.flits} for {packet.x, packet.y}, from VC "
                f"{vc} of input {port} of the router at {self._here}, left on VC {route[1]} of "
                f"output {route[0]}, but {problem}"
            )
        self.credits[route] -= 1
        self._owned.add(route)
        packet.route, packet.departed = route, packet.departed + 1
        state.ready_edges[vc] = 0
        state.bulk_flits += vc != URGENT
        if packet.departed == packet.flits:
            self._owned.remove(route)
            if vc == URGENT:
                self.finished[port, packet.created] = now

    def _broken_rule(self, vc, packet, route):
        output, out_vc = route
        if out_vc not in ([URGENT] if vc == URGENT else [ESCAPE, ADAPTIVE]):
            return "that is no VC of its class"
        needed = 1
        if packet.route:
            if route != packet.route:
                return f"it must follow its head, to VC {packet.route[1]} of {packet.route[0]}"
        else:
            outputs = minimal_outputs(self._here, packet.x, packet.y)
            if out_vc == ADAPTIVE:
                needed = packet.flits
            elif output != outputs[0]:
                return f"its XY output is {outputs[0]}"
            if output not in outputs:
                return f"its minimal outputs are {outputs}"
            if route in self._owned:
                return "another packet owns that VC"
        if self.credits[route] < needed:
            return f"it needs {needed} credits, and the router holds {self.credits[route]}"
        return None

    def arrive(self, port, address, vc, packet):
        state = self.inputs[port]
        if address >= self._slots or address in state.buffer:
            fail(f"`buf_waddr` of input {port} is {address}, which is not a free slot")
        state.buffer[address] = vc, packet
        state.queues[vc].append(address)
        state.outstanding[vc] -= 1

    def give_credit(self, port, vc):
        if vc not in VCS:
            fail(f"`in_credit_vc` of input {port} is {vc}, but must be 0, 1 or 2")
        state = self.inputs[port]
        state.outstanding[vc] += 1
        state.dry_edges[vc] = 0
        if len(state.buffer) + sum(state.outstanding) > self._slots:
            fail(
                f"input {port} has {len(state.buffer)} stored flits and {sum(state.outstanding)} "
                f"outstanding credits, which together exceed its {self._slots} slots"
            )
