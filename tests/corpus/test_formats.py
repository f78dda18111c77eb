import gzip
import io
import re

import openpyxl
import pytest

import ensemble_tagger as et

pytestmark = pytest.mark.filterwarnings("error")

TWO = ["Dogs/NOUN bark/VERB ./PUNCT", "Cats/NOUN nap/VERB ./PUNCT"]
TSV = "Dogs\tNOUN\nbark\tVERB\n.\tPUNCT\n\nCats\tNOUN\nnap\tVERB\n.\tPUNCT\n"
INLINE = "\n".join(TWO)
ROWS = "1,Dogs,NOUN\n1,bark,VERB\n1,.,PUNCT\n2,Cats,NOUN\n2,nap,VERB\n2,.,PUNCT\n"
PAIRS = [[tuple(token.split("/")) for token in sentence.split()] for sentence in TWO]
CONLLU = """\
# text = Vámonos ya.
1-2\tVámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tVamos\tir\tVERB\tvm\tMood=Imp|Person=1\t0\troot\t_\t_
2\tnos\tyo\tPRON\tpp\t_\t1\tobj\t_\t_
2.1\tgap\t_\tX\t_\t_\t_\t_\t1:dep\t_
3\tya\tya\tADV\trg\t_\t1\tadvmod\t_\tSpaceAfter=No
4\t.\t.\tPUNCT\tfp\t_\t1\tpunct\t_\t_

"""
UNBROKEN = TSV.replace("\n\n", "\n")
NUMBERED = "".join(f"{n},{word},{tag}\n" for sentence in PAIRS for n, (word, tag) in enumerate(sentence, 1))
SPELLINGS = {
    "tabs": TSV,
    "spaces": TSV.replace("\t", "   "),
    "padded": TSV.replace("\t", " \t ").replace("\n", "\t\n"),
    "a space among tabs": TSV.replace("bark\t", "bark "),
    "a tab among spaces": TSV.replace("\t", " ").replace("bark ", "bark\t"),
    "one tab too many": TSV.replace("nap\t", "nap\t\t"),
    "aligned by tabs": TSV.replace("\t", "\t\t").replace("Dogs\t", "Dogs"),
    "indented": re.sub("(?m)^(?=.)", "\t", TSV),
    "unseen marks by tags": TSV.replace("NOUN", "NOUN\xa0", 1).replace("VERB", "\u200fVERB", 1),
    "unseen marks inline": INLINE.replace("NOUN", "NOUN\u200e", 1),
    "unseen marks on blank lines": TSV.replace("\n\n", "\n\u200b\n") + "\x1a",
    "no blank lines": UNBROKEN,
    "double spacing": TSV.replace("\n", "\n\n"),
    "doubled line ends": "word,tag\n" + TSV.replace("\t", ",").replace("\n", "\r\r\n"),
    "vertical": '<doc id="1">\n<s>\n' + TSV.replace("\n\n", "\n</s>\n<s>\n") + "</s>\n</doc>\n",
    "sentence ids and tabs": ROWS.replace(",", "\t"),
    "named sentences": re.sub(r"(?m)^(?=.)", "news-", ROWS).replace(",", "\t"),
    "word numbers and tabs": NUMBERED.replace(",", "\t"),
    "word numbers and commas": NUMBERED,
    "row numbers": "".join(f"{n},{row[2:]}\n" for n, row in enumerate(ROWS.split())),
    "lemmas and commas": re.sub(r"(.+)\t", r"\1,\1,", TSV),
    "spaces under a header": "Word POS\n" + TSV.replace("\t", " "),
    "an empty column of ids": "sentence,word,tag\n" + re.sub(r"(.+)\t", r",\1,", TSV),
    "crlf": TSV.replace("\n", "\r\n"),
    "cr": TSV.replace("\n", "\r"),
    "utf-8 mark": TSV.encode("utf-8-sig"),
    "joined files": TSV.replace("Cats", "\ufeffCats"),
    "utf-16": TSV.encode("utf-16"),
    "utf-16be": ("\ufeff" + TSV).encode("utf-16be"),
    "gzip": gzip.compress(TSV.encode()),
    "comments": "# newdoc\n# text = Dogs bark.\n" + TSV,
    "comments and spaces": "# newdoc\n# text = Dogs bark.\n" + TSV.replace("\t", " "),
    "docstart": "-DOCSTART- -X- O\n\n" + TSV.replace("\t", " "),
    "numbered with lemmas": "\n".join(
        "".join(f"{n}\t{word}\t{word.lower()}\t{tag}\n" for n, (word, tag) in enumerate(sentence, 1))
        for sentence in PAIRS
    ),
    "tabs under a header": "Word\tPOS\n" + TSV,
    "tabs and quotes": re.sub(r"\S+", r'"\g<0>"', TSV),
    "slash": INLINE,
    "underscore": INLINE.replace("/", "_"),
    "backslash": INLINE.replace("/", "\\"),
    "pipe": INLINE.replace("/", "|"),
    "tabs between tokens": INLINE.replace(" ", "\t"),
    "ids": f"ID\tValue\nsent_1\t{TWO[0]}\nsent_2\t{TWO[1]}\n",
    "ids and underscores": f"ID\tValue\nsent_1\t{TWO[0]}\nsent_2\t{TWO[1]}\n".replace("/", "_"),
    "bare ids": f"1. {TWO[0]}\n2. {TWO[1]}\n",
    "inline comments": f"# Made in 2020/21\n{INLINE}",
    "elements": f"<Sentence id=1>\nDogs/NOUN\nbark/VERB ./PUNCT\n</Sentence>\n<s>{TWO[1]}</s>\n",
    "unclosed elements": f"<Sentence id=1>\n{TWO[0]}\n<Sentence id=2>\n{TWO[1]}\n",
    "csv": "sentence,word,tag\n" + ROWS,
    "csv without a header": ROWS,
    "semicolons and a title": "My corpus;;\n;;\nSentence ID;WORD;POS Tag\n" + ROWS.replace(",", ";") + ";;\n",
    "empty rows within sentences": "sentence,word,tag\n" + ROWS.replace("\n", "\n,,\n"),
    "id on the first row only": "Sentence #,Word,POS\n1,Dogs,NOUN\n,bark,VERB\n,.,PUNCT\n"
    + ROWS.split("T\n", 1)[1],
    "empty rows between sentences": "word,tag\n" + TSV.replace("\t", ","),
    "longer headings": "Sentence no.,Khasi word,BIS tag\n" + ROWS,
    "a language as heading": "Khasi\tTag\n" + TSV,
    "only full stops": "word,tag\n" + TSV.replace("\t", ",").replace("\n\n", "\n"),
    "jsonl": '{"tokens": ["Dogs", "bark", "."], "upos": ["NOUN", "VERB", "PUNCT"]}\n\n'
    '{"tokens": [{"text": "Cats", "pos": "NOUN"}, {"text": "nap", "pos": "VERB"}, '
    '{"text": ".", "pos": "PUNCT"}]}',
    "pairs": f"{PAIRS[0]}\n{PAIRS[1]}\n",
    "one list of pairs": "train = " + repr(PAIRS).replace("),", "),\n"),
    "pairs as json": repr(PAIRS).translate(str.maketrans("()'", '[]"')),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_alike(pairs, spelling):
    assert pairs(SPELLINGS[spelling]) == TWO


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_can_be_retagged(saved, pairs, spelling):
    reader, output = et.SentenceReader(saved(SPELLINGS[spelling]), for_tagging=True), io.BytesIO()
    with et.SentenceWriter(output, reader.format) as writer:
        for sentence in reader:
            sentence.tags = [tag.replace("NOUN", "NN") for tag in sentence.tags]
            writer.write([sentence])
    assert pairs(output.getvalue()) == [sentence.replace("NOUN", "NN") for sentence in TWO]


@pytest.mark.parametrize(
    ("text", "words", "tags"),
    [
        ("1/2/NUM //SYM and/or/CONJ", ["1/2", "/", "and/or"], ["NUM", "SYM", "CONJ"]),
        ("ghar_N_NN gaya_V_VM_VF se_PSP", ["ghar", "gaya", "se"], ["N_NN", "V_VM_VF", "PSP"]),
        ("ghar\\N_NN gaya\\V_VM_VF", ["ghar", "gaya"], ["N_NN", "V_VM_VF"]),
        ("New_York_NNP is_VBZ __SYM", ["New_York", "is", "_"], ["NNP", "VBZ", "SYM"]),
        ("A_B_N_NN x_N_NN y_N_NN", ["A_B", "x", "y"], ["N_NN"] * 3),
        ("m/Neg lah/mod <s>/PaV", ["m", "lah", "<s>"], ["Neg", "mod", "PaV"]),
        (
            'Hà Nội\tPROPN\n#\tSYM\n#tag\tX\n"\tPUNCT\n',
            ["Hà Nội", "#", "#tag", '"'],
            ["PROPN", "SYM", "X", "PUNCT"],
        ),
        ("ghar\tn_nn\ngaya\tv_vm\n", ["ghar", "gaya"], ["n_nn", "v_vm"]),
        ("ghar/N_NN |/RD_PUNC", ["ghar", "|"], ["N_NN", "RD_PUNC"]),
        ("# SYM\n5 NUM\n#tag X\n", ["#", "5", "#tag"], ["SYM", "NUM", "X"]),
        ("a\tDET\nword\tPOS\n", ["a", "word"], ["DET", "POS"]),
        ('word\ttag\n"\tQ\nhi\tX\n"\tQ\n', ['"', "hi", '"'], ["Q", "X", "Q"]),
        (
            'word,tag\nNA,X\nnull,NA\n007,N\n1.10,N\n,,P\n"""",P\n',
            ["NA", "null", "007", "1.10", ",", '"'],
            [*"X", "NA", *"NNPP"],
        ),
        ("a\u2028b\tX\nc\u00a0d\tY\n", ["a\u2028b", "c\u00a0d"], ["X", "Y"]),
    ],
)
def test_awkward_words_and_tags_stay_as_written(saved, text, words, tags):
    corpus = et.read_corpus(saved(text))
    assert (corpus.words, corpus.tags) == ([words], [tags])


@pytest.mark.parametrize(
    "text",
    ["a/X 1/2 c/Y d/Y\n", "a_X 1/2_ c_Y d_Y\n", "a\tX\n1/2\nc\tY\nd\tY\n", "word,tag\na,X\n1/2,\nc,Y\nd,Y\n"],
)
def test_an_untagged_token_stays_in_its_sentence(pairs, text):
    with pytest.warns(et.DataWarning, match=r"1 untagged token \(.*corpus:\d '1/2'\)"):
        assert pairs(text) == ["a/X 1/2/None c/Y d/Y"]


def test_wrapped_lines_are_joined_aloud_and_headlines_are_not(pairs):
    with pytest.warns(et.DataWarning, match="1 joined wrapped line"):
        assert pairs(f"Dogs/NOUN\nbark/VERB ./PUNCT\n\n{TWO[1]}\n", strict=True) == TWO
    assert pairs(f"News/NOUN\n{INLINE}") == ["News/NOUN", *TWO]
    assert len(pairs(f"News/NOUN\n{INLINE}\n\n{INLINE}")) == 5


@pytest.mark.parametrize(
    "spelling", ["no blank lines", "double spacing", "vertical", "sentence ids and tabs"]
)
def test_retagging_adds_no_lines(saved, spelling):
    reader, output = et.SentenceReader(saved(SPELLINGS[spelling]), for_tagging=True), io.BytesIO()
    with et.SentenceWriter(output, reader.format) as writer:
        writer.write(reader)
    assert output.getvalue().decode() == SPELLINGS[spelling]


@pytest.mark.parametrize(("header", "delimiter"), [("", "\t"), ("word,tag\n", ",")])
def test_a_stray_blank_line_does_not_merge_the_other_sentences(pairs, header, delimiter):
    half = UNBROKEN.replace("\t", delimiter) * 10
    assert pairs(f"{header}{half}\n{half}") == TWO * 20


def test_ids_outrank_a_stray_blank_line(pairs):
    assert pairs((ROWS.replace("\n", "\n\n", 1) + ROWS).replace(",", "\t")) == TWO * 2


def test_blank_lines_outrank_full_stops(pairs):
    assert pairs(f"{UNBROKEN}\n{UNBROKEN}") == [" ".join(TWO)] * 2


def test_inline_tokens_on_lines_of_their_own(pairs):
    with pytest.warns(et.DataWarning, match="joined wrapped line"):
        assert pairs(INLINE.replace(" ", "\n")) == TWO


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (" ".join(TWO * 200), r"1 overlong sentence \(.*corpus:1"),
        ("Neno;Aina\n" + TSV.replace("\t", ";") * 2, r"1 possible header row \(.*corpus:1 'Neno Aina'"),
    ],
    ids=["overlong", "header"],
)
def test_a_doubtful_layout_is_mentioned_but_not_refused(pairs, text, remark):
    with pytest.warns(et.DataWarning, match=remark):
        pairs(text, strict=True)


def test_conllu_columns(saved, pairs):
    corpus = et.read_corpus(saved(CONLLU))
    assert (corpus.heads, corpus.relations) == ([[0, 1, 1, 1]], [["root", "obj", "advmod", "punct"]])
    assert (corpus.words[0].multiword, corpus.words[0].glued) == ([(0, 2, "Vámonos")], [2])
    assert pairs(CONLLU, column="XPOS") == pairs(CONLLU, column=5) == ["Vamos/vm nos/pp ya/rg ./fp"]
    assert pairs(CONLLU, column="upos+feats") == ["Vamos/VERB|Mood=Imp|Person=1 nos/PRON ya/ADV ./PUNCT"]
    assert pairs("1\tya\t_\t_\trg\t_\t_\t_\t_\t_\n") == ["ya/rg"]


def test_nested_and_unchunked_ssf_tokens(saved):
    text = "0\t((\tSSF\n1\t((\tNP\n1.1\tbig\tJJ\n1.2\tdogs\tNN\n\t))\n2\t!\tSYM\n\t))\n"
    assert et.read_corpus(saved(text)).chunks == [["B-NP", "I-NP", "O"]]


def test_workbook_as_typed(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Field notes"], [], ["Word", "TAG"], [7, "NUM"], [1.1, "NUM"], [True, "X"], [], ["NA", "X"]]:
        book.active.append(row)
    book.active["A4"].number_format, book.active["A5"].number_format = "000", "0.00"
    book.create_sheet("notes").append(["Ask about this"])
    for row in [["tag", "word"], ["X", "more"]]:
        (book["day 2"] if "day 2" in book else book.create_sheet("day 2")).append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.warns(et.DataWarning, match=r"1 skipped .*\[notes\]"):
        corpus = et.read_corpus(tmp_path / "book.xlsx")
    assert corpus.words == [["007", "1.10", "TRUE"], ["NA"], ["more"]]
    assert corpus.place(1).endswith("[Sheet]:8")


def test_folders_and_globs_are_read_in_natural_order(saved, tmp_path):
    saved("b/X c/X", "10.txt")
    saved("a\tX\n", "2.txt")
    saved("About these files.", "README.md")
    saved(b"\0", ".DS_Store")
    for litter in ("2.txt~", "2.txt.bak", "~$2.txt"):
        saved("a\tX\n", litter)
    assert et.read_corpus(tmp_path).words == et.read_corpus(tmp_path / "*.txt").words == [["a"], ["b", "c"]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a\tX\nb\tX\nçà\tX\n".encode("cp1252"), {}, r"corpus:3: byte 8 .*--encoding"),
        (TSV.encode("utf-16le"), {}, "--encoding"),
        (TSV, {"encoding": "hex"}, "unknown encoding"),
        (TSV, {"format": "conlu"}, "Did you mean 'conllu'"),
        (TSV, {"column": "xpos"}, "number from 1 to 2"),
        (CONLLU, {"column": "xpso"}, "Did you mean 'xpos'"),
        (CONLLU.replace("\tobj", ""), {}, "corpus:4: 9 tab-separated columns"),
        (CONLLU.rstrip() + "\n" + CONLLU, {}, "corpus:10: a new sentence starts"),
        ("".join(f"NOUN\tword{n}\n" for n in range(20)), {}, "--column 1"),
        ("sentence,tag\n1,X\n", {"format": "csv"}, "no header row"),
        ('[\n {"words": ["a"]}\n]', {"format": "jsonl"}, "one JSON object a line"),
        ("", {}, "no sentences"),
        ("Just some prose, and/or a slash.\nNothing more.\n", {}, "no tagged format"),
        ('word,tag\n",P\nhi,X\n",P\n', {}, "corpus:2: .*left open"),
        ("sentence,word,gloss\n1,a,b\n", {}, "corpus:1: .*--column"),
        ('{"words": ["a", "b"], "tags": ["X"]}', {}, "corpus:1: 'tags' must list"),
        ('{"words": ' + "[" * 100_000, {}, "corpus:1"),
        ("[('a', 'X'), open('b')]", {}, "corpus:1: expected lists"),
        ("[('a', 'X'),", {}, "ends inside a list"),
        (gzip.compress(TSV.encode(), mtime=0)[:-9], {}, "cannot read"),
        (
            "text,label\nDogs bark,good\nGo,bad\nCats nap,good\n",
            {},
            "corpus:2: .*hold a sentence",
        ),
        (INLINE.replace("/", "|x|"), {"format": "pipe"}, "looks like the format fields"),
        (b"%PDF-1.7\n%\xe2\xe3", {}, "Save a document as plain text"),
        (b"PK\x03\x04junk", {}, "not a readable Excel workbook"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_are_named(pairs, content, options, message):
    with pytest.raises(et.EnsembleTaggerError, match=message):
        pairs(content, **options)


def test_tags_before_words(pairs):
    assert pairs("X\ta\nY\tb\n", column=1) == ["a/X b/Y"]


def test_a_named_encoding(pairs):
    assert pairs("çà\tX\n".encode("cp1252"), encoding="cp1252") == ["çà/X"]


@pytest.mark.parametrize(
    "prose",
    [
        "and/or",
        "he/she and/or they/them",
        "TCP/IP I/O",
        "See http://example.org/a and 1/2 of 3/4.",
        "12/05/2020 13/05/2020",
        "snake_case my_name",
        "Hello world\nGood morning\nThank you\n",
        "Visit NASA",
        "Hello, world\nYes, sir\n",
        "In a word, tag\nthe lot of them\nat once\n",
        "1\tThe first sentence is here.\n2\tThe second is too.\n",
        "\tAn indented paragraph.\n\tAnother one.\n",
        "# A heading\n\nSome text.\n",
        "[citation needed] {so}",
        "yes\nno\n",
        "Yes.\n\nNo.\n",
        "నేను వెళ్ళాను\nఅతను వచ్చాడు\n",
        "hello world\n" * 100,
        "<p>Some text here.</p>",
    ],
    ids=lambda prose: prose[:30],
)
def test_prose_is_not_taken_for_a_corpus(saved, prose):
    reader = et.SentenceReader(saved(prose), for_tagging=True)
    assert reader.format == "text"
    assert "".join(line for block in reader.blocks() for line in block) == prose


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("Dogs\nbark\n.\n\nGo\n", None),
        ("Dogs bark .\nGo\n", "tokens"),
        ("sentence,word\n1,Dogs\n1,bark\n1,.\n2,Go\n", None),
    ],
)
def test_untagged_input_for_tagging(saved, text, format):
    sentences = et.SentenceReader(saved(text), format, for_tagging=True)
    assert [sentence.words for sentence in sentences] == [["Dogs", "bark", "."], ["Go"]]


def test_nltks_tagged_sentences_in_memory(saved):
    corpus = et.Corpus.from_pairs(PAIRS)
    assert corpus == et.read_corpus(saved(TSV))
    assert list(corpus) == PAIRS
