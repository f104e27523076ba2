"""NUMERIC's binary format: digits in base 10,000, after their count, weight, sign and scale.

The value is the sum of digits[i] * 10,000 ** (weight - i), and the scale is its number of decimal places.
The source is `numeric_send` in PostgreSQL's numeric.c.
"""

import struct
from decimal import Decimal

_BASE = 10_000
_DECIMALS_A_DIGIT = 4
_HEADER_BYTES = 8
_NEGATIVE = 0x4000
_SPECIAL = {0xC000: "NaN", 0xD000: "Infinity", 0xF000: "-Infinity"}  # by sign


def pack(text: str) -> bytes:
    whole, _, fraction = text.lstrip("-").partition(".")
    scale = len(fraction)
    fraction_digits = (scale + 3) // _DECIMALS_A_DIGIT  # rounded up
    padded_fraction = fraction.ljust(_DECIMALS_A_DIGIT * fraction_digits, "0")
    number = int(whole + padded_fraction)
    digits = []
    while number:
        number, digit = divmod(number, _BASE)
        digits.append(digit)
    digits.reverse()
    weight = len(digits) - fraction_digits - 1 if digits else 0
    while digits and not digits[-1]:
        digits.pop()
    sign = _NEGATIVE if text.startswith("-") else 0
    count = len(digits)
    return struct.pack(f">HhHH{count}H", count, weight, sign, scale, *digits)


def unpack(data: bytes) -> Decimal:
    count, weight, sign, scale = struct.unpack_from(">HhHH", data)
    if sign in _SPECIAL:
        return Decimal(_SPECIAL[sign])
    digits = struct.unpack(f">{count}H", data[_HEADER_BYTES:])
    decimals = "".join(f"{digit:04}" for digit in digits) or "0"
    exponent = _DECIMALS_A_DIGIT * (weight + 1 - count)
    minus = "-" if sign else ""
    # By way of text, as Decimal's arithmetic would round to 28 digits.
    value = Decimal(f"{minus}{decimals}e{exponent}")
    return Decimal(f"{value:.{scale}f}")
