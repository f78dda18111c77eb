"""Documents, metadata and markup on their way from one format to another."""

import io
import unicodedata
from xml.etree import ElementTree

import pytest

import ensemble_tagger as et

TREEBANK = """\
# newdoc id = first
# meta::year = 1990
# newpar
# sent_id = a1
# gloss = A "cat" & co
# text = Cats, sleep
1	Cats	cat	NOUN	_	_	_	_	_	SpaceAfter=No|Chunk=B-NP
2	,	,	PUNCT	_	_	_	_	_	Chunk=O
3	sleep	sleep	VERB	_	_	_	_	_	Chunk=B-VP

# newpar id = p2
# sent_id = a2
# text = R&D <b>
1	R&D	R&D	NOUN	_	_	_	_	_	Chunk=B-NP
2	<b>	<b>	SYM	_	_	_	_	_	Chunk=I-NP

# newdoc id = second
# sent_id = b1
# text = Go
1	Go	go	VERB	_	_	_	_	_	Chunk=B-VP

"""
PAGE = """\
<doc id="news 1" year="1990">
<title>The dog</title>
<p class="lead">She saw the <b>old dog</b> today. <i>It slept.</i></p>
<!-- a | note -->
<p>We left.</p>
</doc>
"""
VERTICAL = """\
<text id="a" type="news">
<head>
<s type="decl">
Mina	NNP	mina
<hi rend="bold">
reads	VBZ	reads
</hi>
<g/>
.	PU	.
</s>
</head>
<s>
R&amp;D	NN	r&amp;d
</s>
</text>
"""


def tagged(model, path, **options):
    output = io.BytesIO()
    et.FileTagger(model, **options).tag(path, output)
    return output.getvalue().decode()


def comments(corpus):
    return [sorted(each for each in row if not each.startswith("text =")) for row in corpus.comments]


@pytest.mark.parametrize("format", ["conllu", "vrt", "csv", "xlsx", "jsonl"])
def test_documents_and_metadata_survive_a_format(saved, tmp_path, format):
    corpus = et.read_corpus(saved(TREEBANK))
    et.write_corpus(corpus, tmp_path / f"copy.{format}")
    copy = et.read_corpus(tmp_path / f"copy.{format}")
    assert copy == corpus
    assert comments(copy) == comments(corpus)


def test_vertical_has_columns_for_layers_and_elements_for_spans(saved):
    output = io.BytesIO()
    et.write_corpus(et.read_corpus(saved(TREEBANK)), output, "vrt")
    header, body = output.getvalue().decode().split("\n", 1)
    assert header.startswith("<!-- #vrt positional-attributes: word tag lemma")
    root = ElementTree.fromstring(f"<all>{body}</all>")
    assert [text.attrib for text in root] == [{"id": "first", "year": "1990"}, {"id": "second"}]
    phrases = [each.text.split("\n")[1:-1] for each in root.iterfind("text/p/s/chunk[@type='NP']")]
    assert [[row.split("\t")[:3] for row in rows] for rows in phrases] == [
        [["Cats", "NOUN", "cat"]],
        [["R&D", "NOUN", "R&D"], ["<b>", "SYM", "<b>"]],
    ]
    assert body.count("<g/>") == 1


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_vertical_from_elsewhere_is_read_and_keeps_its_lines(saved, sample_tagger, line_end):
    path = saved(VERTICAL.replace("\n", line_end))
    corpus = et.read_corpus(path)
    assert list(corpus) == [[("Mina", "NNP"), ("reads", "VBZ"), (".", "PU")], [("R&D", "NN")]]
    assert corpus.layers["lemma"] == [["mina", "reads", "."], ["r&d"]]
    assert comments(corpus) == [["meta::type = news", "newdoc id = a", "type = decl"], []]
    before, after = (
        text.split(line_end) for text in (path.read_bytes().decode(), tagged(sample_tagger, path))
    )
    assert [line.split("\t")[::2] for line in after] == [line.split("\t")[::2] for line in before]
    assert ".\tPUNCT\t." in after


def test_retagging_vertical_replaces_its_spans_and_names_new_columns(saved, root):
    model = et.Pipeline("all", tagger="fast").fit(et.read_corpus(root / "configs/sample/chunks.txt"))
    first = tagged(model, saved("The farmer gave her a book.", "a.txt"), to="vrt")
    assert '<chunk type="NP">\nThe\t' in first
    assert tagged(model, saved(first.replace('"NP"', '"XP"'), "a.vrt")) == first
    marked = tagged(model, saved(first, "a.vrt"), confidence=True)
    assert marked == tagged(model, saved("The farmer gave her a book.", "a.txt"), to="vrt", confidence=True)


@pytest.mark.parametrize("format", ["tsv", "vrt"])
def test_markup_in_raw_text_gets_lines_of_its_own(saved, sample_tagger, format):
    output = tagged(sample_tagger, saved(PAGE, "page.xml"), to=format)
    lines = [line.partition("\t")[0] for line in output.splitlines()]
    ours = ("<s ", "</s>", "<g/>", "<!-- #vrt")
    kept = "".join(line for line in lines if not line.startswith(ours))
    kept = kept.replace("<title><p>", "<title>").replace("</p></title>", "</title>")
    assert "".join(kept.split()) == "".join(PAGE.split())
    ElementTree.fromstring(output)  # which must be well nested
    words = et.read_corpus(saved(output)).words
    assert words[1:3] == [["She", "saw", "the", "old", "dog", "today", "."], ["It", "slept", "."]]


@pytest.mark.parametrize("format", ["conllu", "jsonl"])
def test_markup_survives_formats_that_have_no_lines_for_it(saved, sample_tagger, format):
    page = saved(PAGE, "page.xml")
    sentences = list(et.SentenceReader(saved(tagged(sample_tagger, page, to=format))))
    assert {"newdoc id = news 1", "meta::year = 1990", "meta::file = page.xml"} <= {*sentences[0].comments}
    assert sentences[1].markup == [(0, '<p class="lead">'), (3, "<b>"), (5, "</b>")]
    assert sentences[-1].markup == [(0, "<!-- a | note -->"), (0, "<p>"), (3, "</p>"), (3, "</doc>")]


def test_each_of_several_files_is_a_document(saved, sample_tagger):
    files = [saved("The/DET dog/NOUN\n", "a.txt"), saved("It slept.\n\nWe left.\n", "b.txt")]
    rows = [line.split(",") for line in tagged(sample_tagger, files[::-1], to="csv").splitlines()]
    assert rows[0][3:] == ["document", "paragraph"]
    assert [row[3:] for row in rows[1::3]] == [["b.txt", "1"], ["b.txt", "2"], ["a.txt", ""]]
    assert tagged(sample_tagger, files, to="conllu").count("# newdoc id = ") == 2


def test_composed_conllu_is_in_nfc_and_gives_back_the_typed_spelling(saved, sample_tagger, tmp_path):
    words = [unicodedata.normalize("NFD", "café"), "\u0a5bor", "plain"]
    corpus = et.Corpus([words], [["NOUN"] * 3], layers={"lemma": [words]})
    et.write_corpus(corpus, path := tmp_path / "typed.conllu")
    assert unicodedata.is_normalized("NFC", path.read_text("utf-8"))
    assert et.read_corpus(path) == corpus
    assert unicodedata.is_normalized("NFC", tagged(sample_tagger, path))
    edited = saved(path.read_text("utf-8").replace("1\tcafé", "1\ttea"))
    assert et.read_corpus(edited).words[0][0] == "tea"


@pytest.mark.parametrize("name", ["mr_ufal", "ta_ttb", "hu_szeged", "wo_wtb", "tr_imst"])
def test_all_layers_from_raw_text_pass_the_validator(corpora, needs, saved, tmp_path, name):
    validator = needs("udtools.validator").Validator(lang="ud", level=2, output=(report := io.StringIO()))
    treebank = et.read_corpus(corpora / name / f"{name}-ud-dev.conllu")
    model = et.Pipeline("all", tagger="fast").fit(treebank[:25])
    texts = [each[7:] for row in treebank[25:45].comments for each in row if each.startswith("text = ")]
    page = f"<title>{texts[0]}</title>\n<p>{' '.join(texts[1:10])}</p><p><b>{texts[10]}</b></p>"
    decomposed = unicodedata.normalize("NFD", "\n\n".join(texts[11:]))
    outputs = []
    for source in (saved(page, "a page.html"), saved(decomposed, "typed.txt")):
        et.FileTagger(model).tag(source, output := tmp_path / f"{source.stem}.conllu")
        outputs.append(str(output))
    assert validator.validate_files(outputs).passed(), report.getvalue()
