"""The DRAM: checks each command against the state of its bank and the timing rules."""

from collections import deque

from domain import fail

NOP, ACT, PRE, RD, WR, REF = range(6)
NAMES = ("NOP", "ACT", "PRE", "RD", "WR", "REF")
MOST_DEBT = 3


def word_at(bank, row, column):
    """The first word of a line. A word's number is its byte address over 4."""
    return row << 9 | bank >> 1 << 7 | column << 3 | (bank & 1) << 2


def _rules(timing):
    """Each is the earlier commands, the later ones, the banks that it binds, and the distance."""
    rules = [
        ((ACT,), (RD, WR), "bank", "T_RCD"),
        ((ACT,), (PRE,), "bank", "T_RAS"),
        ((RD,), (PRE,), "bank", "T_RTP"),
        ((WR,), (PRE,), "bank", "T_CWL + 4 + T_WR"),
        ((PRE,), (ACT, REF), "bank", "T_RP"),
        ((REF,), (ACT, REF), "bank", "T_RFC"),
        ((ACT, REF), (ACT, REF), "group", "T_RRD_L"),
        ((ACT, REF), (ACT, REF), "any", "T_RRD_S"),
        ((RD,), (RD,), "group", "T_CCD_L"),
        ((WR,), (WR,), "group", "T_CCD_L"),
        ((RD, WR), (RD, WR), "any", "4"),
        ((RD,), (WR,), "any", "T_CL + 6 - T_CWL"),
        ((WR,), (RD,), "group", "T_CWL + 4 + T_WTR_L"),
        ((WR,), (RD,), "any", "T_CWL + 4 + T_WTR_S"),
    ]
    by_command = {command: [] for command in range(ACT, REF + 1)}
    for earlier, later, scope, formula in rules:
        terms = formula.replace("- ", "-").replace("+ ", "").split()
        edges = sum(_term(term, timing) for term in terms)
        for command in later:
            by_command[command] += [(before, scope, formula, edges) for before in earlier]
    return by_command


def _term(text, timing):
    if text.startswith("-"):
        return -_term(text[1:], timing)
    return int(text) if text.isdigit() else timing[text]


class Device:
    def __init__(self, domain, timing):
        self._domain, self._timing, self._rules = domain, timing, _rules(timing)
        self._rows, self._refreshes = [None] * 8, [0] * 8
        self._latest, self._activations = {}, deque(maxlen=4)
        self.gives, self.takes = {}, {}
        """By edge, the word that is on the data bus."""

    def step(self):
        domain = self._domain
        if command := domain.read("dram_cmd"):
            if command > REF:
                fail(f"`dram_cmd` is {command}, which is no command")
            bank = domain.read("dram_bank")
            self._check_state(command, bank)
            self._check_timing(command, bank)
            self._execute(command, bank)
        if domain.now % self._timing["T_REFI"] == 0:
            for bank in range(8):
                self._check_debt(bank)

    def _check_state(self, command, bank):
        is_open = self._rows[bank] is not None
        if is_open == (command in (ACT, REF)):
            fail(
                f"{NAMES[command]} goes to bank {bank}, which is {'open' if is_open else 'closed'}"
            )

    def _check_timing(self, command, bank):
        now, places = self._domain.now, {"bank": bank, "group": bank & 1, "any": 0}
        for before, scope, formula, edges in self._rules[command]:
            latest = self._latest.get((before, scope, places[scope]))
            if latest and now - latest[0] < edges:
                fail(
                    f"{NAMES[command]} to bank {bank} comes {now - latest[0]} edges after "
                    f"{NAMES[before]} to bank {latest[1]}. "
                    f"The least distance is {formula} = {edges}"
                )
        for scope, place in places.items():
            self._latest[command, scope, place] = now, bank
        if command in (ACT, REF):
            if len(self._activations) == 4 and now - self._activations[0] < self._timing["T_FAW"]:
                fail(
                    f"{NAMES[command]} to bank {bank} comes {now - self._activations[0]} edges "
                    "after the fourth ACT or REF before it. The least distance is T_FAW"
                )
            self._activations.append(now)

    def _execute(self, command, bank):
        domain = self._domain
        if command == ACT:
            self._rows[bank] = domain.read("dram_row")
        elif command == PRE:
            self._rows[bank] = None
        elif command == REF:
            self._refreshes[bank] += 1
            self._check_debt(bank)
        else:
            word = word_at(bank, self._rows[bank], domain.read("dram_column"))
            bus, latency = (self.gives, "T_CL") if command == RD else (self.takes, "T_CWL")
            for n in range(4):
                bus[domain.now + self._timing[latency] + n] = word + n

    def _check_debt(self, bank):
        debt = self._domain.now // self._timing["T_REFI"] - self._refreshes[bank]
        if abs(debt) > MOST_DEBT:
            fail(f"bank {bank} has a refresh debt of {debt}. It must stay from -3 to 3")
