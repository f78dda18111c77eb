import csv

from ensemble_tagger.analysis.tables import Table


def table_of(*words):
    return Table("Words", ["word", "count", "share"], [(word, 1200, -0.125) for word in words])


def test_a_spreadsheet_gets_text_and_not_formulas():
    text = table_of("=1+1", "+a", "-LRB-", "@x", "\t=1", 'a,"b"', "ఇల్లు").to_csv()
    rows = list(csv.reader(text.splitlines()))[1:]
    assert [row[0] for row in rows] == ["'=1+1", "'+a", "'-LRB-", "'@x", "'\t=1", 'a,"b"', "ఇల్లు"]
    assert rows[0][1:] == ["1200", "-0.125"]


def test_latex_gets_text_and_not_commands():
    lines = table_of(r"\input{x}", "PRP$&N_NN%#", "[<a>]", "Z---", "^^41").to_latex().splitlines()
    assert lines[0] == r"\begin{tabular}{lrr}"
    assert [line.removesuffix(r" & 1,200 & -12.50 \\") for line in lines[4:-2]] == [
        r"\textbackslash{}input\{x\}",
        r"PRP\$\&N\_NN\%\#",
        r"{[}\textless{}a\textgreater{}]",
        "Z-{}-{}-",
        r"\textasciicircum{}\textasciicircum{}41",
    ]


def test_a_terminal_gets_aligned_text_and_no_control_characters():
    assert repr(table_of("\x1b[2J", "漢字")).splitlines()[3:] == [
        r"\x1b[2J  1,200  -12.50",
        "漢字     1,200  -12.50",
    ]
