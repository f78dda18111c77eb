"""The languages that ship with ensemble-tagger: each entry point names a language folder."""

from pathlib import Path

_HERE = Path(__file__).parent

ASSAMESE = _HERE / "assamese"
KHASI = _HERE / "khasi"
PUNJABI = _HERE / "punjabi"
TELUGU = _HERE / "telugu"
