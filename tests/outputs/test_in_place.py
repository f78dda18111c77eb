import codecs
import gzip
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font

import ensemble_tagger as et

# Each file holds "The dog ." with its three tags at {0}, {1} and {2}.
SSF = """\
<document id="7">
<Sentence id='s41'>
1\t((\tNP\t<fs name='NP' drel='k1:VGF'>
1.1\tThe\t{0}\t<fs af='the,det,,,,,,' name='The'>
1.2\t((\tNP\t<fs name='NP2'>
1.2.1\tdog\t{1}  \t<fs af='dog,n,,sg,3,,,'>\t
\t))
\t))
2\t.\t{2}
</Sentence>
</document>
"""
FILES = {
    "a.csv": 'Café poll\n\nsentence,word,gloss,POS\ns7,The,"a, b",{0}\ns7,dog,"two\nlines",{1}\ns7,.,,{2}\n',
    "quoted.csv": '"id";"word";"tag";"n"\n"17";"The";"{0}";1\n"18";"dog";"{1}";2\n"19";".";"{2}";3',
    "spaced.csv": "word, tag\nThe, {0}\ndog, {1}\n., {2}\n",
    "a.tsv": "# café\nThe\tthe\t{0}\tB-NP\ndog\tdog\t{1}\tI-NP\n.\t.\t{2}\tO\n\n\n",
    "a.conllu": "# sent_id = é\n1\tThe\tthe\t{0}\tx\t_\t2\tdet\t_\tA=b\n2\tdog\t_\t{1}\ty\t_\t0\troot\t_\t_\n"
    "3\t.\t_\t{2}\ty\t_\t2\tpunct\t_\t_\n",
    "a.txt": "# café notes\n<s id='4'>  The/{0}   dog/{1} ./{2} </s>\n\n",
    "a.ssf": SSF,
    "a.jsonl": '{{"id":7,"by":"caf\\u00e9","tokens":["The","dog","."],"pos":["{0}","{1}","{2}"]}}\n\n',
    "a.chunks": "[NP The/{0} dog/{1} ] ./{2}\n",
}
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
}
OLD, NEW = ("XX", "YY", "ZZ"), ("DET", "NOUN", "PUNCT")


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", FILES)
def test_only_the_tags_change_or_nothing_does(command, refused, name, way):
    Path(name).write_bytes(SAVED_AS[way](FILES[name].format(*OLD)))
    line = f"tag m.etm {name} --in-place" + " --encoding cp1252" * (way == "cp1252")
    if (name, way) == ("a.chunks", "windows"):
        assert "a.chunks:1: cannot be changed in place" in refused(line)
    else:
        command(line)
        assert Path(name).read_bytes() == SAVED_AS[way](FILES[name].format(*NEW))
    assert not list(Path().glob("*.bak"))


def test_a_packed_file_stays_packed(command):
    Path("a.csv.gz").write_bytes(gzip.compress(FILES["a.csv"].format(*OLD).encode()))
    command("tag m.etm a.csv.gz -o a.csv.gz --in-place")
    assert gzip.decompress(Path("a.csv.gz").read_bytes()).decode() == FILES["a.csv"].format(*NEW)


def test_a_new_column_overwrites_no_stray_cell(command):
    Path("a.csv").write_text("word,gloss\nThe,x\ndog\n")
    command("tag m.etm a.csv --in-place")
    assert Path("a.csv").read_text() == "word,gloss,tag\nThe,x,DET\ndog,,NOUN\n"
    Path("a.csv").write_text("word,gloss\nThe,x,check this\ndog\n")
    command("tag m.etm a.csv -o b.csv")
    assert (
        Path("b.csv").read_text(encoding="utf-8-sig") == "word,gloss,tag\nThe,x,DET,check this\ndog,,NOUN\n"
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("raw.txt", "it is plain text"),
        ("raw.txt -o raw.txt", "it is plain text"),
        ("raw.txt --format tokens", "it is plain text"),
        ("gold.txt --to conllu", "its format is slash"),
        ("gold.txt raw.txt -o gold.txt", "other inputs"),
        ("pairs.txt", "more than its tags would change"),
    ],
)
def test_what_would_change_more_is_refused(refused, arguments, reason):
    Path("pairs.txt").write_text("mine = [[('The', 'X'), ('dog', 'Y')]]\n")
    assert reason in refused(f"tag m.etm {arguments} --in-place")


@pytest.mark.parametrize(
    "text", ["word,tag\nThe,XX\n1,000,XX\n", "The XX\ndog XX\nNew York XX\nsleeps XX\n" + "a XX\n" * 6]
)
def test_no_tag_is_written_over_half_of_a_word(refused, text):
    Path("a.txt").write_text(text)
    assert "a.txt:3: cannot be changed in place" in refused("tag m.etm a.txt --in-place")


def test_a_users_own_column_of_confidences_stays(command):
    Path("a.csv").write_text("word,tag,confidence\nThe,XX,high\ndog,XX,3\n")
    command("tag m.etm a.csv --in-place")
    assert Path("a.csv").read_text() == "word,tag,confidence\nThe,DET,high\ndog,NOUN,3\n"


def test_a_refused_file_does_not_stop_the_others(command):
    Path("a.txt").write_text(FILES["a.txt"].format(*OLD), encoding="utf-8")
    assert "1 of 2 files were not tagged" in command("tag m.etm raw.txt a.txt --in-place", 2)
    assert Path("a.txt").read_text(encoding="utf-8") == FILES["a.txt"].format(*NEW)


def test_an_edit_made_while_it_is_tagged_is_kept(command, monkeypatch):
    def read_while_user_types(self, file, flaws, read=et.FileTagger.read):
        yield from read(self, file, flaws)
        Path("gold.txt").write_text("The/MINE dog/MINE\n")

    monkeypatch.setattr(et.FileTagger, "read", read_while_user_types)
    assert "was edited while" in command("tag m.etm gold.txt --in-place", 2)
    assert Path("gold.txt").read_text() == "The/MINE dog/MINE\n"


@pytest.mark.parametrize("name", FILES)
def test_converting_a_file_onto_itself_loses_nothing(command, refused, name):
    Path(name).write_bytes(before := FILES[name].format(*OLD).encode())
    format = et.SentenceReader(name).format
    assert "left as it is" in command(f"convert {name} --to {format} -o {name} --in-place")
    assert Path(name).read_bytes() == before
    assert "would be lost" in refused(f"convert {name} --to pipe -o {name} --in-place")


def test_a_conversion_that_loses_nothing_may_replace_its_input(command):
    before = et.read_corpus("gold.txt")
    command("convert gold.txt --to conllu -o gold.txt --in-place")
    assert et.read_corpus("gold.txt", "conllu").tags == before.tags


def rechunked(text, chunks, lemmas=()):
    (sentence,) = (each for each in et.SentenceReader(io.BytesIO(text.encode())) if each.words)
    sentence.layers |= {"chunk": chunks, "lemma": lemmas}
    return sentence.origin.rewrite(sentence), sentence.origin.dropped(sentence)


def test_an_ssf_chunk_that_stays_keeps_its_features():
    start = "<Sentence id='9'>\n1\t((\tNP\t<fs drel='k1'>\n1.1\tdog\tN\t<fs name='d'>\n\t))\n"
    text = start + "2\tran\tV\n</Sentence>\n"
    assert rechunked(text, ["B-NP", "B-VP"]) == (start + "2\t((\tVP\n2.1\tran\tV\n\t))\n</Sentence>\n", None)
    assert "drel='k1'" in rechunked(text, ["B-NP", "I-NP"])[1]
    with_roots = text.replace("<fs name", "<fs af='dog,,,,,,,' name").replace(
        "V\n", "V\t<fs af='run,,,,,,,'>\n"
    )
    assert rechunked(text, ["B-NP", "O"], ["dog", "run"]) == (with_roots, None)


def test_new_chunks_never_replace_nested_ones(refused, root):
    Path("a.ssf").write_text(SSF.format(*OLD))
    assert "nested chunks would be lost" in refused(
        f"tag {root}/tests/model/models/v1/chunker.etm a.ssf --in-place"
    )


@pytest.fixture
def book(command):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["Nouns so far", '=COUNTIF(Words!C:C,"NOUN")'])
    chart = BarChart()
    chart.add_data(Reference(book.active, 2, 1))
    book.active.add_chart(chart)
    sheet = book.create_sheet("Words")
    for row in [["Survey"], [], ["no", "word", "tag", "size"], [7, "The", "XX", "=LEN(B4)"], [8.5, "dog"]]:
        sheet.append(row)
    sheet["C4"].font, sheet["B5"].comment = Font(bold=True), Comment("ask Rao", "me")
    book.save("a.xlsx")
    return book


def test_a_workbook_changes_only_in_its_tag_cells(command, book):
    def parts():
        with zipfile.ZipFile("a.xlsx") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    before = parts()
    command("tag m.etm a.xlsx --in-place --confidence")
    assert [name for name, part in parts().items() if part != before.pop(name)] == [
        "xl/worksheets/sheet2.xml"
    ]
    assert not before
    sheet = openpyxl.load_workbook("a.xlsx")["Words"]
    assert [row[:4] for row in sheet.values][3:] == [
        (7, "The", "DET", "=LEN(B4)"),
        (8.5, "dog", "NOUN", None),
    ]
    assert (sheet["E3"].value, sheet["C4"].font.b, sheet["B5"].comment.text) == (
        "confidence",
        True,
        "ask Rao",
    )


@pytest.mark.parametrize(
    ("place", "value", "reason"), [("C5", '=IF(1,"A")', "the formula in C5"), ("E5", "a note", "in the way")]
)
def test_a_workbooks_formula_or_note_is_never_overwritten(refused, book, place, value, reason):
    book["Words"][place] = value
    book.save("a.xlsx")
    assert reason in refused("tag m.etm a.xlsx --in-place --confidence")


def test_a_workbook_is_not_converted_onto_itself(command, refused, book):
    before = Path("a.xlsx").read_bytes()
    command("convert a.xlsx -o a.xlsx --in-place")
    assert Path("a.xlsx").read_bytes() == before
    assert "a workbook holds more" in refused("convert a.xlsx gold.txt -o a.xlsx --in-place")


@pytest.mark.parametrize("line", ["convert gold.txt -o a.csv", "tag m.etm raw.txt -o a.csv"])
def test_a_csv_file_has_the_mark_that_excel_needs(command, line):
    command(line)
    assert Path("a.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"sentence,")
