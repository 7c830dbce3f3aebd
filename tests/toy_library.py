"""A Liberty file whose tables are planes, so that any entry can be worked out on paper.

In ns, pF, pJ and nW at 2 V, with s the slew at the related pin and c the load:

    every cell   slew 0.05 + c, and 0.01 pF on each input
    INV, BUF     delay 0.1 + 0.5 s + 2 c; energy 0.03 + 0.1 s + c rising, 0.01 + 0.1 s falling
    NAND2        the same from A; from B the delay is 0.1 more and each energy 0.2 more
    DFF          delay 0.3 + 2 c; setup 0.1 + 0.2 s + 0.5 times the slew at D
                 energy at Q 0.06 + c rising and 0.04 falling, at D 0.02 each way,
                 at CK 0.1 + s rising and 0.2 falling

The other flops and latches have DFF's tables, and its delay from each pin that reaches Q at once.
"""

# The area, the pins beside CK and D, the attributes of the ff or latch group, and Q's function.
STORAGE = {
    "DFF": (20, "", 'next_state : "D";', "IQ"),
    "DFFQN": (20, "", 'next_state : "!D";', "IQ"),
    "DFFR": (25, "RN", 'next_state : "D"; clear : "RN\'";', "IQ"),
    "DFFS": (26, "S", 'next_state : "D"; preset : "S";', "IQN"),
    "DFFRS": (32, "RN S", 'next_state : "!D"; clear : "!RN"; preset : "S";', "IQ"),
    "SDFF": (27, "SE SI", 'next_state : "(SE SI) + (!SE D)";', "IQ"),
    "EDFF": (28, "E", 'next_state : "(E D) + (!E IQ)";', "IQ"),
    "LAT": (15, "", 'data_in : "D";', "IQ"),
    "LATQN": (15, "", 'data_in : "!D";', "IQN"),
}
LOGIC = ("INV", "BUF", "NAND2")


def toy_library(cells=(*LOGIC, "DFF"), *, ps_and_ff=False, load_first=False):
    scale = 1000 if ps_and_ff else 1

    def table(name, constant, by_slew=0.0, by_other=0.0, template="grid"):
        rows = [[constant + by_slew * s + by_other * c for c in (0, 1)] for s in (0, 1)]
        if load_first:
            rows = list(zip(*rows, strict=True))
        values = ", \\\n".join(f'"{a * scale:g}, {b * scale:g}"' for a, b in rows)
        return f"{name} ({template}) {{ values ({values}); }}\n"

    def template(kind, name, *variables):
        first, second = reversed(variables) if load_first else variables
        return f"""{kind} ({name}) {{ variable_1 : {first}; variable_2 : {second};
            index_1 ("0, {scale}"); index_2 ("0, {scale}"); }}\n"""

    def timing(pin, kind, *delay):
        return f"""timing () {{ related_pin : "{pin}"; {kind};
            {table("cell_rise", *delay)} {table("cell_fall", *delay)}
            {table("rise_transition", 0.05, 0, 1)} {table("fall_transition", 0.05, 0, 1)} }}\n"""

    def energy(rise, fall, related=""):
        return f"""internal_power () {{ {related and f'related_pin : "{related}";'}
            {table("rise_power", *rise, template="energy")}
            {table("fall_power", *fall, template="energy")} }}\n"""

    def pin(name, body=""):
        return f"pin ({name}) {{ direction : input; capacitance : {0.01 * scale}; {body} }}\n"

    def gate(name, area, leakage, function, sense, *pins):
        arcs = "".join(
            timing(p, f"timing_sense : {sense}_unate", 0.1 + 0.1 * n, 0.5, 2)
            + energy((0.03 + 0.2 * n, 0.1, 1), (0.01 + 0.2 * n, 0.1), p)
            for n, p in enumerate(pins)
        )
        return f"""cell ({name}) {{ area : {area}; cell_leakage_power : {leakage * scale};
            {"".join(map(pin, pins))}
            pin (Y) {{ direction : output; function : "{function}"; {arcs} }} }}\n"""

    setup = "".join(table(f"{e}_constraint", 0.1, 0.2, 0.5, "check") for e in ("rise", "fall"))
    check = f'timing () {{ related_pin : "CK"; timing_type : setup_rising; {setup} }}'

    def storage(name):
        area, extra, attributes, function = STORAGE[name]
        group, clock = ("latch", "enable") if "data_in" in attributes else ("ff", "clocked_on")
        passing = ["D"] if group == "latch" else [p for p in extra.split() if p in ("RN", "S")]
        setup = check.replace("rising", "falling") if group == "latch" else check
        return f"""cell ({name}) {{ area : {area}; cell_leakage_power : {7 * scale};
            {group} (IQ, IQN) {{ {clock} : "CK"; {attributes} }}
            {pin("CK", energy((0.1, 1), (0.2,)))}
            {"".join(map(pin, extra.split()))}
            {pin("D", energy((0.02,), (0.02,)) + setup)}
            pin (Q) {{ direction : output; function : "{function}";
                {timing("CK", "timing_type : rising_edge", 0.3, 0, 2)}
                {"".join(timing(p, "timing_sense : non_unate", 0.3, 0, 2) for p in passing)}
                {energy((0.06, 0, 1), (0.04,), "CK")} }} }}\n"""

    texts = {name: storage(name) for name in STORAGE} | {
        "INV": gate("INV", 2, 1, "!A", "negative", "A"),
        "BUF": gate("BUF", 3, 2, "A", "positive", "A"),
        "NAND2": gate("NAND2", 4, 3, "(A B)'", "negative", "A", "B"),
    }
    load = "total_output_net_capacitance"
    return f"""library (toy) {{
        time_unit : "1{"ps" if ps_and_ff else "ns"}";
        capacitive_load_unit (1, {"ff" if ps_and_ff else "pf"});
        leakage_power_unit : "1{"pW" if ps_and_ff else "nW"}";
        voltage_unit : "1V";
        nom_voltage : 2.0;
        {template("lu_table_template", "grid", "input_net_transition", load)}
        {template("power_lut_template", "energy", "input_transition_time", load)}
        {template("lu_table_template", "check", "related_pin_transition", CHECKED)}
        {"".join(texts[name] for name in cells)}
    }}\n"""


CHECKED = "constrained_pin_transition"
