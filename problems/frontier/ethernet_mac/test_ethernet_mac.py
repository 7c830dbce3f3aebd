from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_ethernet_mac = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(
        module="bench", python_search=["../common"], clock=["tx_clk", "rx_clk"], seeds=1, cpu_s=60
    ),
    difficulty="frontier",
    topics=["bus"],
)
