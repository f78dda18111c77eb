"""Formats that we know of but do not read, and the way from each to one that we do."""

import re

_A_TABLE = "Export it as a table with a word and its tag on each row"
_FOREIGN = {
    r"<ANNOTATION_DOCUMENT\b": ("ELAN", "In ELAN, export it as a FLEx or Toolbox file"),
    r'\AFile type = "ooTextFile': ("a Praat TextGrid", _A_TABLE),
    r"\A@(?:UTF8|Begin)\b": ("a CHAT transcript", "Convert it to CoNLL-U"),
    r"<basic-transcription\b": ("EXMARaLDA", "Export it as TEI with an element for each word"),
    r"\A#FORMAT=WebAnno": ("WebAnno TSV", "In WebAnno or INCEpTION, export it as CoNLL-U"),
    r"<xmi:XMI\b": ("UIMA XMI", "In WebAnno or INCEpTION, export it as CoNLL-U"),
    r"<D-Spin\b": ("WebLicht's TCF", "Convert it to CoNLL-U"),
    r"<GateDocument\b": ("a GATE document", _A_TABLE),
    r"\AT\d+\t\S+ \d+ \d+[\t;]": ("brat's annotations", "Convert them to columns with brat's anntoconll"),
    r"(?m:^\s*<lift\b|^\\lx .*\n(?:\\.*\n)*?\\ps )": (
        "a dictionary",
        "A corpus is tagged sentences: export texts",
    ),
    r"\A\^[^/\n]+/[^<\n]+<\w+>": ("Apertium's analyses", _A_TABLE),
    r'(?m:^"<.+>"\n\s+".+" \S)': ("Constraint Grammar's analyses", _A_TABLE),
}


def foreign_format(head: list[str]) -> str | None:
    """What to tell someone whose file starts with these lines, if it is in such a format."""
    start = "\n".join(line[:500] for line in head[:30])
    for pattern, (name, advice) in _FOREIGN.items():
        if re.search(pattern, start) and (pattern[0] != "<" or start.lstrip().startswith("<")):
            return f"looks like {name}, which cannot be read as a corpus. {advice}"
    return None
