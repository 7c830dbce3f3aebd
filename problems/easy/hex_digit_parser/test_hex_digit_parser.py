from string import hexdigits

from pytest_hwgen import Combinational, Problem


def parse(char_code: int) -> dict[str, int | None]:
    known = chr(char_code) in hexdigits
    return {"is_digit": known, "value": int(chr(char_code), 16) if known else None}


test_hex_digit_parser = Problem(
    spec="""
    Read one ASCII character as a hexadecimal digit. `is_digit` is high for these values of
    `char_code`, and low for all others:

    - 0x30 to 0x39, the characters 0 to 9, for which `value` is 0 to 9;
    - 0x41 to 0x46, the letters A to F, for which `value` is 10 to 15;
    - 0x61 to 0x66, the letters a to f, for which `value` is 10 to 15 as well.

    When `is_digit` is low, `value` may be anything.
    """,
    bench=Combinational(parse),
    topics=["encoding"],
    free={
        "assign value = decimal ? char_code[3:0] : char_code[2:0] + 4'd9;": (
            "Bit 3 of a letter is 0, and the value of any other character is free."
        )
    },
)
