"""Showing users' text on a terminal."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Spell out control characters, so that a word from a file cannot command the terminal."""
    return _CONTROLS.sub(lambda control: f"\\x{ord(control[0]):02x}", text)
