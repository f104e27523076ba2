"""NUMERIC's binary format: digits in base 10,000, after their count, weight, sign and decimal places."""

import struct
from decimal import Decimal

_NEGATIVE = 0x4000
_SPECIAL = {0xC000: "NaN", 0xD000: "Infinity", 0xF000: "-Infinity"}


def pack(text: str) -> bytes:
    whole, _, fraction = text.lstrip("-").partition(".")
    places = -(-len(fraction) // 4)
    number, digits = int(whole + fraction.ljust(4 * places, "0")), []
    while number:
        number, digit = divmod(number, 10_000)
        digits.append(digit)
    weight = len(digits) - places - 1 if digits else 0
    digits.reverse()
    while digits and not digits[-1]:
        digits.pop()
    sign = _NEGATIVE if text.startswith("-") else 0
    return struct.pack(f">HhHH{len(digits)}H", len(digits), weight, sign, len(fraction), *digits)


def unpack(data: bytes) -> Decimal:
    count, weight, sign, scale = struct.unpack_from(">HhHH", data)
    if sign in _SPECIAL:
        return Decimal(_SPECIAL[sign])
    digits = "".join(f"{digit:04}" for digit in struct.unpack(f">{count}H", data[8:])) or "0"
    return Decimal(format(Decimal(f"{'-' if sign else ''}{digits}e{4 * (weight + 1 - count)}"), f".{scale}f"))
