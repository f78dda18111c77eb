"""Every column is a layer, and a conversion keeps those that its output can hold."""

import io
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.corpus.formats.catalogue import FORMATS
from ensemble_tagger.corpus.spans import relabelled, scheme_of, spans

TREEBANKS = ["te_mtg", "ta_ttb", "mr_ufal", "hu_szeged", "wo_wtb", "vi_vtb", "tr_imst"]
TEXT = st.text(st.characters(categories=["Ll", "Lo"]), min_size=1, max_size=4) | st.sampled_from(
    ["=a", "007", "a|b", "x y", ",", "'", "\\p"]
)
VALUES = {
    "upos": st.sampled_from(["NOUN", "VERB"]),
    "xpos": st.sampled_from(["N_NN", "V-x"]),
    "lemma": TEXT | st.none(),
    "feats": st.sampled_from(["Case=Nom|Number=Sing", None]),
    "head": st.sampled_from(["0", "1"]),
    "deprel": st.sampled_from(["root", "nmod:poss"]),
    "chunk": st.sampled_from(["B-NP", "B-VP"]),
    "ner": st.sampled_from(["B-PER", "B-LOC"]),
    "gloss": TEXT | st.none(),
}


def converted(corpus, format):
    stream = io.BytesIO()
    et.write_corpus(corpus, stream, format)
    return stream.getvalue()


def through(corpus, format):
    return et.read_corpus(io.BytesIO(converted(corpus, format)), format)


def retagged(path, format=None, **options):
    sentences = list(et.SentenceReader(path, for_tagging=True, **options))
    for sentence in sentences:
        sentence.tags, sentence.is_retagged = ["NOUN"] * len(sentence.words), True
    output = io.BytesIO()
    with et.SentenceWriter(output, format or sentences[0].origin.format) as writer:
        writer.write(sentences)
    return output.getvalue().decode().removeprefix("\ufeff")


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "tokens"])
@settings(max_examples=15)
@given(data=st.data(), names=st.sets(st.sampled_from(list(VALUES))))
def test_a_format_keeps_each_layer_or_names_it(format, data, names):
    words = [["Dogs", "bark"], ["We", "see", "them"]]
    layers = {name: [[data.draw(VALUES[name]) for _ in row] for row in words] for name in {"upos", *names}}
    corpus = et.Corpus(words, layers=layers, tag_layer="upos")
    with warnings.catch_warnings(record=True, action="always") as caught:
        copy = through(corpus, format)
    named = " ".join(str(warning.message).partition(";")[0] for warning in caught)
    lost = {name for name in layers if (copy.layer(name) or copy.tags) != (corpus.layer(name) or copy.tags)}
    assert lost <= {name for name in layers if name in named}
    assert not (named and format in ("conllu", "csv", "xlsx", "jsonl"))


@pytest.mark.filterwarnings("ignore:the conllx output")
@pytest.mark.parametrize("name", TREEBANKS)
@pytest.mark.parametrize("format", ["conllx", "csv", "xlsx", "jsonl"])
def test_a_treebank_comes_back_with_its_columns(corpora, name, format):
    def columns(data):
        rows = (line.split("\t") for line in data.decode().split("\n"))
        return [row[1:8] for row in rows if row[0].isdigit()]

    treebank = et.read_corpus(corpora / name / f"{name}-ud-dev.conllu")[:25]
    copy = through(treebank, format)
    assert columns(converted(copy, "conllu")) == columns(converted(treebank, "conllu"))
    if format != "conllx":
        assert [each.id for each in copy.sentences()] == [each.id for each in treebank.sentences()]


@pytest.mark.parametrize("format", ["conllu", "csv", "ssf", "jsonl"])
def test_ids_travel_with_their_sentences(saved, format):
    corpus = et.read_corpus(saved("ID\tValue\nmsd3001\ta\\N_NN b\\V_VM\nmsd3002\tc\\N_NN d\\V_VM\n"))
    ids = [each.id for each in through(corpus + corpus[1:], format).sentences()]
    assert ids == ["msd3001", "msd3002", "msd3002-3"]


@pytest.mark.parametrize(
    "text",
    [
        "Sentence #,Word,POS,Tag\nSentence: 1,Mina,NNP,B-PER\n,reads,VBZ,O\n",
        ",Word,Tag,POS\n0,Mina,B-PER,NNP\n1,reads,O,VBZ\n",
        '{"tokens": ["Mina", "reads"], "pos": ["NNP", "VBZ"], "tags": ["B-PER", "O"]}\n',
        "Mina NNP B-PER\nreads VBZ O\n",
        "Mina\tB-PER\tNNP\nreads\tO\tVBZ\n",
    ],
)
def test_entities_are_not_taken_for_parts_of_speech(saved, text):
    assert et.read_corpus(saved(text)).layers == {"tag": [["NNP", "VBZ"]], "ner": [["B-PER", "O"]]}
    assert retagged(saved(text)) == text.replace("NNP", "NOUN").replace("VBZ", "NOUN")


@pytest.mark.parametrize(
    "text", ["Mina B-PER\nreads O\n", "word,tag\nMina,B-PER\nreads,O\n", "Mina/B-PER reads/O"]
)
def test_entities_alone_are_the_tags(saved, text):
    corpus = et.read_corpus(saved(text))
    assert (corpus.tag_layer, corpus.layers) == ("ner", {"ner": [["B-PER", "O"]]})


def test_other_columns_go_by_their_heading_or_number(saved):
    table = et.read_corpus(saved("Word;Lemma;POS;Font\nDogs;dog;NNS;bold\nbark;bark;VBP;\n"))
    assert table.layers == {"xpos": [["NNS", "VBP"]], "lemma": [["dog", "bark"]], "Font": [["bold", None]]}
    assert table.layer("font") == [["bold", None]]
    columns = et.read_corpus(saved("EU NNP B-NP B-ORG x\nacts VBZ B-VP O y\n"))
    assert list(columns.layers) == ["tag", "chunk", "ner", "5"]


@pytest.mark.parametrize(
    ("tag", "cells"), [("NOUN", "NOUN\t_\t_"), ("N_NN", "_\tN_NN\t_"), ("ADP|Type=Post", "ADP\t_\tType=Post")]
)
def test_unnamed_tags_go_to_the_column_that_they_belong_in(tag, cells):
    assert f"1\ta\t_\t{cells}\t" in converted(et.Corpus([["a"]], [[tag]]), "conllu").decode()


@pytest.mark.parametrize("format", ["conllu", "tsv", "csv", "jsonl"])
def test_retagging_drops_the_old_marks(saved, format):
    [sentence] = et.Corpus([["Dogs", "bark"]], [["PRON", "VERB"]]).sentences()
    sentence.confidences, sentence.unknown = [0.125, 0.125], [True, False]
    with et.SentenceWriter(marked := io.BytesIO(), format) as writer:
        writer.write([sentence])
    assert b"0.125" in marked.getvalue()
    assert "0.125" not in retagged(saved(marked.getvalue()))


def test_tables_with_their_columns_in_other_orders_share_one_output(saved, sample_tagger, tmp_path):
    inputs = [saved("word,tag\nThe,X\ndog,X\n", "a.csv"), saved("tag,word\nX,A\nX,book\n", "b.csv")]
    et.FileTagger(sample_tagger).tag(inputs, tmp_path / "ab.csv")
    assert et.read_corpus(tmp_path / "ab.csv") == et.Corpus(
        [["The", "dog"], ["A", "book"]], [["DET", "NOUN"]] * 2
    )
    with pytest.raises(et.DataError, match="other columns"), et.SentenceWriter(io.BytesIO(), "csv") as writer:
        writer.write(sentence for path in inputs for sentence in et.SentenceReader(path))


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bioes"])
@given(labels=st.lists(st.sampled_from(["O", "B-A", "I-A", "E-A", "S-A", "I-B", None]), max_size=8))
def test_each_scheme_marks_the_same_spans(scheme, labels):
    assert spans(relabelled(labels, scheme)) == spans(labels)
    rows = [relabelled(["B-A", "I-A", "O", "B-B"], scheme)]
    assert scheme_of(rows[0], rows) == scheme


def test_even_a_tiny_file_with_its_tags_first_is_not_read_backwards(tmp_path):
    path = tmp_path / "first.tsv"
    path.write_text("DET\tThe\nNOUN\tdog\nVERB\tbarks\n")
    with pytest.raises(et.DataError, match="--column 1"):
        et.read_corpus(path)
    assert et.read_corpus(path, column=1).words == [["The", "dog", "barks"]]
