"""Corpora as other projects and tools save them. The files in layouts/ are model-written."""

import csv
import io
import json
import shutil
import warnings
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from random import Random

import openpyxl
import pytest

import ensemble_tagger as et
from ensemble_tagger.corpus.formats.catalogue import FORMATS

pytestmark = pytest.mark.filterwarnings("error")

FOLDER = Path(__file__).with_name("layouts")
FILES = sorted(path.name for path in FOLDER.iterdir() if ".expected" not in path.name)
TEXT_FILES = [name for name in FILES if not name.endswith(".xlsx")]
TWO = ["Dogs/NOUN bark/VERB ./PUNCT", "Cats/NOUN nap/VERB ./PUNCT"]
SAVINGS = {
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "blank lines round it": lambda text: f"\n{text}\n\n".encode(),
}


def expected(name):
    text = (FOLDER / f"{name.partition('.')[0]}.expected.tsv").read_text(encoding="utf-8")
    return [[tuple(line.split("\t")) for line in part.splitlines()] for part in text.strip().split("\n\n")]


def workbook(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("name", FILES)
def test_every_layout_reads_with_no_options(name):
    assert list(et.read_corpus(FOLDER / name)) == expected(name)


@pytest.mark.parametrize("name", TEXT_FILES)
def test_every_layout_as_editors_save_it(saved, tmp_path, name):
    for saving, encode in SAVINGS.items():
        for path in FOLDER.glob(f"{name.partition('.')[0]}.???*"):
            if path.name in TEXT_FILES:
                saved(encode(path.read_text(encoding="utf-8")), path.name)
        assert list(et.read_corpus(tmp_path / name)) == expected(name), saving


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".csv") or "words_tab" in name])
def test_every_table_as_spreadsheets_save_it(saved, name):
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    rows = list(csv.reader(lines, delimiter="," if name.endswith(".csv") else "\t"))
    width = max(map(len, rows)) + 1
    padded = [row + [""] * (width - len(row)) for row in [["My corpus"], [], *rows, [], []]]
    for each in (rows, padded):
        copies = {
            "semicolons.csv": table(each, delimiter=";"),
            "quoted.csv": table(each, quoting=csv.QUOTE_ALL),
            "book.xlsx": workbook(each),
        }
        for copy, content in (copies | ({"tabs.txt": table(rows, delimiter="\t")})).items():
            assert list(et.read_corpus(saved(content, copy))) == expected(name), (copy, each is padded)


def flex_word(text, pos="", morphs=()):
    parts = "".join(
        f'<morph><item type="txt">{form}</item><item type="cf">{form}</item>'
        f'<item type="gls">{gloss}</item><item type="msa">{kind}</item></morph>'
        for form, gloss, kind in morphs
    )
    tag = f'<item type="pos" lang="en">{pos}</item>' * bool(pos)
    return f'<word><item type="txt" lang="x">{text}</item><morphemes>{parts}</morphemes>{tag}</word>\n'


FLEX = f"""<?xml version="1.0" encoding="utf-8"?>
<document version="2"><interlinear-text><item type="title" lang="en">Pets</item><paragraphs><paragraph>
<phrases><phrase><item type="txt">Dogs bark.</item><item type="segnum">1</item><words>
{flex_word("Dogs", morphs=[("dog", "dog", "NOUN"), ("-s", "PL", "n:Any")])}{flex_word("bark", "VERB")}
<word><item type="punct">.</item></word></words><item type="gls">They bark.</item></phrase>
<word><words>{flex_word("Cats", "NOUN")}{flex_word("nap", "VERB")}<word><item type="punct">.</item></word>
</words></word></phrases></paragraph></paragraphs></interlinear-text></document>"""
TOOLBOX = """\\_sh v3.0  400  Text
\\id Pets

\\ref 1
\\tx Dogs
\\mb dog  -s
\\ge dog  -PL
\\ps NOUN -sfx

\\tx bark.
\\mb bark
\\ps VERB
\\ft They
bark.

\\ref 2
\\tx Cats nap.
\\mb a- cat -s nap
\\ps pfx NOUN sfx VERB
"""
TEI = """<?xml version="1.0"?>
<!DOCTYPE TEI SYSTEM "tei.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="Pets"><teiHeader><title>Two lines on pets</title></teiHeader>
<text><body><p><s xml:id="1"><name type="PER"><w lemma="dog" pos="NOUN">D<hi>ogs</hi></w></name><c> </c>
<choice><orig><w pos="VERB">bark</w></orig><reg><w pos="VERB">barks</w></reg></choice><pc>.</pc></s>
<s><w pos="NOUN">Cats</w> <w pos="VERB">n&#97;p</w>.</s></p></body></text></TEI>"""
WORDS = [[token.split("/")[0] for token in sentence.split()] for sentence in TWO]
TAGS = ["NOUN", "VERB", "PUNCT"]
SPANS = [[(0, 4), (5, 9), (9, 10)], [(0, 4), (5, 8), (8, 9)]]
MARKED = [
    (text, [(*span, tag) for span, tag in zip(spans, TAGS, strict=True)])
    for text, spans in zip(["Dogs bark.", "Cats nap."], SPANS, strict=True)
]


def each_word(word, sentence="{}\n", between=" "):
    rows = (between.join(word.format(*pair) for pair in zip(words, TAGS, strict=True)) for words in WORDS)
    return "".join(map(sentence.format, rows))


def studio_task(text, spans):
    values = [{"start": a, "end": b, "text": text[a:b], "labels": [tag]} for a, b, tag in spans]
    guess = {"result": [{"value": {"start": 0, "end": 4, "labels": ["X"]}}]}
    done = {"result": [{"value": value, "type": "labels"} for value in values]}
    return {"data": {"text": text}, "annotations": [done, guess], "predictions": [guess]}


KINDS = {
    "flex": FLEX,
    "toolbox": TOOLBOX,
    "tei": TEI,
    "bnc": each_word('<w c5="X" hw="h" pos="{1}">{0} </w>', "<s>{}</s>"),
    "xml without sentences": "<text>" + each_word('<w ana="#{1}">{0}</w>') + "</text>",
    "xml attributes": each_word('<word id="1" form="{}" postag="{}"/>', "<sentence>{}</sentence>\n"),
    "xml children": each_word("<token><word>{}</word><POS>{}</POS></token>", "<sentence>{}</sentence>", "\n"),
    "xml a word a line": "<text>\n" + each_word('<w pos="{1}">{0}</w>', "<s>\n{}\n</s>\n", "\n") + "</text>",
    "folia": each_word('<w><t>{}</t><pos class="{}"/></w>', "<s><t>A b c</t>{}<note>x y</note></s>"),
    "elements in a sheet": each_word("{},{}\n", "<kalimat id=1>,\n{}</kalimat>,\n", ""),
    "penn trees": "*x* Copyright *x*\n"
    + each_word("({1} {0})", "( (S (NP (-NONE- *T*-1))\n {}) (ID a,1))\n"),
    "nltk trees": each_word("(X {}/{})", "(S {})\n"),
    "penn tagged": "[ Dogs/NOUN ]\n\n[ bark/VERB ]\n./PUNCT \n[ Cats/NOUN ]\nnap/VERB ./PUNCT\n",
    "angles, run together": each_word("{}<{}>", between=""),
    "angles first": each_word("<{1}>{0}"),
    "angles in elements": each_word("{} <{}>", "<s>{}</s>\n"),
    "lemma last": each_word("{0}/{1}/{0}"),
    "three more fields": each_word("{0}|{0}|{1}|O"),
    "conllu plus": "# global.columns = ID FORM UPOS PARSEME:MWE\n" + each_word("1\t{}\t{}\t*\n", "{}\n", ""),
    "numpy lists": table(
        [["id", "tokens", "pos_tags"], *([7, str(w).replace(",", ""), TAGS] for w in WORDS)]
    ),
    "pairs in cells": table([["raw", "tagged"], *(["A b", list(zip(w, TAGS, strict=True))] for w in WORDS)]),
    "text beside its tagging": "".join(
        f"{text}\t{tagged}\n" for (text, _), tagged in zip(MARKED, TWO, strict=True)
    ),
    "ids and a domain": "".join(f"s{at}\tnews\t{tagged}\n" for at, tagged in enumerate(TWO)),
    "a sheet of one column": workbook([["Tagged sentence"], *([each] for each in TWO)]),
    "tags before words": table([["POS TAGS", "WORDS"], *([" ".join(TAGS), " ".join(w)] for w in WORDS)]),
    "json on one line": json.dumps([{"words": words, "upos": TAGS} for words in WORDS]),
    "json by column": json.dumps({"tokens": WORDS, "tags": [TAGS, TAGS]}, indent=1),
    "json under a key": json.dumps({"data": [{"words": words, "tags": TAGS} for words in WORDS]}),
    "json tokens": json.dumps(
        [[{"text": w, "upos": t} for w, t in zip(s, TAGS, strict=True)] for s in WORDS]
    ),
    "label studio": json.dumps([studio_task(*each) for each in MARKED], indent=2),
    "doccano": "\n".join(
        json.dumps(
            {
                "text": text,
                "entities": [{"label": t, "start_offset": a, "end_offset": b} for a, b, t in spans],
            }
        )
        for text, spans in MARKED
    ),
    "spacy": json.dumps([[text, {"entities": spans}] for text, spans in MARKED]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_other_dress_reads_alike(saved, pairs, kind):
    assert pairs(KINDS[kind]) == TWO
    to_tag = et.SentenceReader(saved(KINDS[kind]), for_tagging=True)
    assert [sentence.words for sentence in to_tag if sentence.words] == WORDS


@pytest.mark.parametrize(
    ("kind", "layers", "comments"),
    [
        ("flex", {"lemma": "dog", "gloss": "dog-PL", "morphemes": "dog-s"}, ["translation = They bark."]),
        ("toolbox", {"gloss": "dog-PL", "morphemes": "dog-s"}, ["translation = They bark."]),
        ("tei", {"lemma": "dog", "ner": "B-PER"}, []),
    ],
)
def test_other_fields_become_layers(saved, kind, layers, comments):
    corpus = et.read_corpus(saved(KINDS[kind]))
    assert {name: rows[0][0] for name, rows in corpus.layers.items() if name != corpus.tag_layer} == layers
    assert {"newdoc id = Pets", "sent_id = 1", *comments} <= set(corpus.comments[0])
    name, value = next(iter(layers.items()))
    with pytest.warns(et.DataWarning, match="untagged"):
        assert et.read_corpus(saved(KINDS[kind]), column=name).tags[0][0] == value


@pytest.mark.parametrize("gap", ["", "  "], ids=["characters", "bytes"])
def test_toolbox_words_go_by_their_columns(pairs, gap):
    text = f"\\ref 1\n\\tx ŋaŋa    Tom sunset\n\\mb nana    {gap}    sun set\n\\ps v       {gap}    n   v\n"
    with pytest.warns(et.DataWarning, match="1 untagged token .*'Tom'"):
        assert pairs(text) == ["ŋaŋa/v Tom/None sunset/n"]


def test_a_toolbox_marker_of_ones_own_holds_the_tags(pairs):
    assert pairs(TOOLBOX.replace("\\ps", "\\cat"), column="cat") == TWO


def test_an_xml_sentence_without_names_says_so(saved):
    assert et.read_corpus(saved(TEI)).layers["ner"] == [["B-PER", "O", "O"], ["O", "O", "O"]]


def test_a_word_in_a_cell_of_its_own_may_hold_spaces(pairs):
    text = "Hà Nội|PROPN, đẹp|ADJ ,.| PUNCT\nTôi|PRON,đi|VERB,,|PUNCT\n"
    assert pairs(text, "a.csv") == ["Hà Nội/PROPN đẹp/ADJ ./PUNCT", "Tôi/PRON đi/VERB ,/PUNCT"]


def test_spans_that_are_not_tags_are_entities(saved):
    marked = json.dumps({"text": "We left New Delhi, alas.", "label": [[8, 17, "LOC"]]})
    labels = ["O", "O", "B-LOC", "I-LOC", "O", "O", "O"]
    rows = zip(["We", "left", "New", "Delhi", ",", "alas", "."], labels, strict=True)
    for text in (marked, "-DOCSTART- -X- O\n" + "".join(f"{word} -X- _ {label}\n" for word, label in rows)):
        assert et.read_corpus(saved(text)).layers == {"ner": [labels]}


def test_a_row_with_too_few_tags_keeps_its_words_untagged(pairs):
    text = "text,tags\n" + "Dogs bark .,NOUN VERB PUNCT\n" * 3 + "Cats nap .,NOUN VERB\n"
    with pytest.warns(et.DataWarning, match=r"1 misaligned sentence \(.*corpus:5"):
        assert pairs(text) == [TWO[0]] * 3 + ["Cats/None nap/None ./None"]


def test_parallel_files_count_once_and_must_end_together(tmp_path):
    words = Path(shutil.copy(FOLDER / "parallel_files.txt", tmp_path / "train.words.txt"))
    shutil.copy(FOLDER / "parallel_files.pos", tmp_path / "train.tags.txt")
    assert list(et.read_corpus(tmp_path)) == expected("parallel_files")
    assert et.SentenceReader(words, for_tagging=True).is_raw
    with words.open("rb") as stream, pytest.raises(et.DataError, match="no tagged format"):
        et.read_corpus(stream)  # whose name may be an upload's
    words.write_text(words.read_text() + "One more .\n")
    with pytest.raises(et.DataError, match=r"words.txt:4: .*tags.txt has ended"):
        et.read_corpus(words)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Well/UH ,/, dogs/NNS bark/VBP ./.\nYes/UH ,/, cats/NNS nap/VBP ./.\n", "a.csv"),
        ("Well/UH ,/PU dogs/NNS bark/VBP\nYes/UH ,/PU cats/NNS nap/VBP\n", "a.txt"),
        ("1,000/CD dogs/NNS bark/VBP\n", "a.txt"),
        ("(/( Dogs/NNS )/) [/( bark/VBP ]/)\n", "a.txt"),
        ("a/N|Case=Nom|Num=Sg b/V|Mood=Ind|Num=Sg\n" * 3, "a.txt"),
    ],
)
def test_commas_and_brackets_do_not_make_another_layout(pairs, text, name):
    assert pairs(text, name) == text.splitlines()


@pytest.mark.parametrize(
    "prose",
    [
        "Hello there, NEW YORK\nGood night all, DEAR OLD TOWN\n",
        "(As we said (twice) before.)",
        "((Aside)) He left.",
        "one<br>two<br>three<br>",
        "<b>One</b> <i>two</i> <b>three</b>",
        "<p>The noun <w>dog</w> is short, and so is <w>cat</w>.</p>",
        "<doc><t>A whole line of text.</t><t>And here is another.</t></doc>",
        "<text>\n<s>Dogs bark.</s>\n<s>Cats nap.</s>\n</text>",
        "\\section{Dogs}\n\\item one\n\\item two\n",
        "Dogs bark loudly\tHunde bellen laut\nCats nap often\tKatzen schlafen oft\n",
        "usr/local/bin usr/share/doc var/log/old etc/ssl/certs opt/x/y",
        "[ see below ] and/or [ above ]",
    ],
    ids=lambda prose: prose[:30],
)
def test_prose_stays_prose(saved, prose):
    assert et.SentenceReader(saved(prose), for_tagging=True).format == "text"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT AUTHOR="">\n', {}, "looks like ELAN"),
        ("#FORMAT=WebAnno TSV 3.3\n\n1-1\t0-4\tDogs\tNOUN\n", {"format": "columns"}, "looks like WebAnno"),
        ("T1\tPER 0 4\tMina\nT2\tLOC 9 13\tTura\n", {}, "looks like brat"),
        ("\\lx dog\n\\ps n\n\n\\lx nap\n\\ps v\n", {}, "looks like a dictionary"),
        (KINDS["penn trees"], {"format": "columns"}, "looks like the format trees"),
        (TEI, {"format": "slash"}, "looks like the format xml"),
        ("(S (N a) (V b))\n(S (N c) (V d)\n", {}, "corpus:2: .*lacks a closing bracket"),
        ("(S (N a) (V b)))\n", {}, "corpus:1: expected"),
        (TEI.replace("</p>", ""), {}, "corpus:6: this is not well-formed XML: mismatched tag"),
        (TEI.replace("&#97;", "&aacute;"), {}, "corpus:6: .*undefined entity"),
        (TEI.replace('SYSTEM "tei.dtd"', '[<!ENTITY a "b">]'), {}, "corpus:2: .*entities"),
        (TEI.replace('SYSTEM "tei.dtd"', '[<!ENTITY a SYSTEM "notes.txt">]'), {}, "corpus:2: .*other files"),
        ('<s><w pos="N">a</w>' + "<hi>" * 400, {}, "nest past the limit"),
        (TEI, {"column": "lema"}, "Did you mean 'lemma'"),
        ('{"text": "a b", "label": [[0, 3, "X"], [2, 3, "Y"]]}', {}, "corpus:1: two labels overlap"),
        ('{"text": "a b", "label": [[0, 9, "X"]]}', {}, "corpus:1: .*does not fit"),
        ('{"text": "a b", "label": ["good"]}', {}, "corpus:1: expected a list"),
        ('[{"words": ["a"], "tags": ["X"]},\n{"words": ["a"], "tags": []}]', {}, "corpus:2: 'tags' must"),
        ("# global.columns = FORM UPOS\na\tX\nb\n", {}, "corpus:3: 1 tab-separated columns, not 2"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_refused_is_named(pairs, content, options, message):
    with pytest.raises(et.EnsembleTaggerError, match=message):
        pairs(content, **options)


def test_cells_are_read_as_they_are_shown(tmp_path):
    cells = {
        "50%": (0.5, "0%"),
        "12.50%": (0.125, "0.00%"),
        "1,000": (1000, "#,##0"),
        "12,34,567": (1234567, "#,##,##0"),
        "$2.50": (2.5, '"$"#,##0.00_);\\("$"#,##0.00\\)'),
        "(3)": (-2.5, "0_);[Red]\\(0\\)"),
        "₹5": (5, "[$₹-4009]0"),
        "1/2": (0.5, "# ?/?"),
        "0.3": (0.1 + 0.2, "General"),
        "1.00E+05": (100_000, "0.00E+00"),
        "2-Jan": (datetime(2020, 1, 2), "d-mmm"),
        "02/01/2020": (datetime(2020, 1, 2), "dd/mm/yyyy"),
        "9:05": (time(9, 5), "h:mm"),
    }
    book = openpyxl.Workbook()
    book.active.append(["word", "tag"])
    for row, (value, format) in enumerate(cells.values(), 2):
        book.active.append([value, "NUM"])
        book.active.cell(row, 1).number_format = format
    book.save(tmp_path / "book.xlsx")
    assert et.read_corpus(tmp_path / "book.xlsx").words == [list(cells)]


@pytest.mark.parametrize("name", [name for name in FILES if "parallel" not in name])
def test_every_layout_can_be_tagged(sample_tagger, tmp_path, name):
    path = Path(shutil.copy(FOLDER / name, tmp_path))
    tagger, format = et.FileTagger(sample_tagger), et.SentenceReader(path).format
    with warnings.catch_warnings(action="ignore"):  # that the text is unlike the model's
        tagger.tag(path, tmp_path / "tagged")
    tagged, read = et.read_corpus(tmp_path / "tagged"), et.read_corpus(path)
    assert tagged.words == read.words
    assert any(rows == sample_tagger.predict(read.words) for rows in tagged.layers.values())
    assert tagged.layer("lemma") == read.layer("lemma")
    if format not in FORMATS:
        with pytest.raises(et.DataError, match="is read but not written"):
            tagger.tag(path, path, overwrite_input=True)
        assert path.read_bytes() == (FOLDER / name).read_bytes()


@pytest.mark.parametrize("kind", [kind for kind, text in KINDS.items() if isinstance(text, str)])
def test_a_damaged_file_is_read_or_refused_with_a_message(kind):
    random, text = Random(kind), KINDS[kind]
    for _ in range(30):
        start = random.randrange(len(text))
        new = random.choice(["", "", *'\n\t ,"|/\\<>()[]{}-0', "null", '""'])
        damaged = text[:start] + new + text[start + random.choice([0, 1, 1, 5, 30, 1000]) :]
        with suppress(et.EnsembleTaggerError), warnings.catch_warnings(action="ignore"):
            corpus = et.read_corpus(io.BytesIO(damaged.encode()))
            assert all(word.strip() for words in corpus.words for word in words), damaged
