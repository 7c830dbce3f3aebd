"""Times the removal of padding on a suite's baselines, beside the rest of making their graphs."""

import argparse
import statistics
import sys
import time

import recorded

from pytest_hwgen.similarity.canonical import cells, extract, machines
from pytest_hwgen.similarity.canonical.normalise import normalise
from pytest_hwgen.similarity.padding.removal import without_padding
from pytest_hwgen.similarity.reading import in_yosys


def seconds(design):
    """CPU time for the removal, and for the other steps that follow Yosys."""
    module = in_yosys(extract.flattened, design)
    start = time.process_time()
    circuit = cells.read(module)
    read = time.process_time()
    circuit = without_padding(circuit)
    removal = time.process_time() - read
    machines.mark(circuit)
    extract.graph_of(normalise(circuit), design.ports)
    return removal, time.process_time() - start - removal


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", default="builtin")
    sys.setrecursionlimit(100_000)
    designs = map(recorded.reference, recorded.problems(parser.parse_args().suite).values())
    columns = zip(*map(seconds, filter(None, designs)), strict=True)
    for title, times in zip(("removal", "the rest"), columns, strict=True):
        tenths = statistics.quantiles(times, n=10)
        print(
            f"{title}: {len(times)} designs, median {tenths[4]:.3f} s, "
            f"90% under {tenths[8]:.2f} s, at most {max(times):.1f} s"
        )


if __name__ == "__main__":
    main()
