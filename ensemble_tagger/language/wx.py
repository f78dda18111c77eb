"""WX, the notation in Latin letters that many Indian treebanks use."""

import functools
import re
from collections.abc import Callable

Convert = Callable[[str], str]

# wxconv's `asm` is its Bengali, which writes র for ৰ and drops `v`, `e` and `o`. Its Devanagari has every
# letter, and Unicode lays the two scripts out alike.
_SHIFTED = {code: code + 0x80 for code in range(0x900, 0x970) if chr(code) not in "।॥"}
_LETTERS = {"asm": str.maketrans("रव", "ৰৱ"), "ben": str.maketrans("व", "ব")}
_LETTERS_LACKED = str.maketrans("ऎऒॆॊळ", "এওেোল")
_FINAL_TA = re.compile("ত্(?![ক-হৰৱ])")


@functools.cache
def wx_reader(alphabet: str) -> Convert:
    """Turns WX into a language's own script, and leaves text in that script as it is."""
    if alphabet not in _LETTERS:
        return _converter("wx2utf", alphabet)
    read, letters = wx_reader("hin"), _SHIFTED | _LETTERS_LACKED | _LETTERS[alphabet]

    def through_devanagari(text: str) -> str:
        return _FINAL_TA.sub("ৎ", read(text).translate(letters).replace("্ৱ", "্ব"))

    return through_devanagari


@functools.cache
def wx_writer(alphabet: str) -> Convert:
    if alphabet not in _LETTERS:
        return _converter("utf2wx", alphabet)
    write = wx_writer("hin")
    letters = {new: old for old, new in _SHIFTED.items()} | str.maketrans("ৰৱ", "रव")
    return lambda text: write(text.replace("ৎ", "ত্").translate(letters))


def _converter(order: str, alphabet: str) -> Convert:
    from wxconv import WXC

    convert: Convert = WXC(order=order, lang=alphabet).convert
    return convert
