"""Registers as users write them: `u3`, or `u3:space1`."""

import re

from dxpass.dxil.enums import ResourceClass

_REGISTER = r"([tubs])(\d{1,10})(?::space(\d{1,10}))?"


def parse_register(text: str) -> tuple[ResourceClass, int, int] | None:
    """Its class, space and number. As in HLSL, the letter may be a capital."""
    found = re.fullmatch(_REGISTER, text, re.ASCII | re.IGNORECASE)
    if found is None:
        return None
    [resource_class] = [each for each in ResourceClass if each.letter == found[1].lower()]
    return resource_class, int(found[3] or 0), int(found[2])
