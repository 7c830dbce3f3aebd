"""hwgen try"""

import argparse

from pytest_hwgen.system import agent_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if no fault is found, 1 if one is, and 2 if there was no try."


def run(arguments: argparse.Namespace) -> int:
    text, status = agent_folder.try_design()
    print(text)
    return status
