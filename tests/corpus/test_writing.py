import csv
import io
import os
import threading
import tracemalloc

import openpyxl
import pytest

import ensemble_tagger as et
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.language.segment.written import WrittenWords

WORD = "{}\t{}\t_\t{}\t{}\t_\t_\t_\t_\t{}\n"
RANGE = WORD.format("1-2", "del", "_", "_", "_")
CONLLU = (
    "# c\n" + RANGE + WORD.format(1, "de", "{0}", "x", "_") + WORD.format(2, "el", "{0}", "y", "A=b") + "\n"
)
PLAIN = WORD.format(1, "sol", "{0}", "z", "_")


def written(sentences, format):
    output = io.BytesIO()
    with et.SentenceWriter(output, format) as writer:
        writer.write(sentences)
    return output.getvalue()


def tagged(path, **annotations):
    sentences = list(et.SentenceReader(path, for_tagging=True))
    for sentence in sentences:
        for layer, value in ({"tags": "NEW"} | annotations).items():
            setattr(sentence, layer, [value] * len(sentence.words))
    return sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("tail", [PLAIN + "\n\n\n# the end\n", PLAIN, PLAIN.rstrip()])
def test_only_the_tag_column_changes(saved, line_end, tail):
    template = ("\n" + CONLLU + tail).replace("\n", line_end)
    assert written(tagged(saved(template.format("_"))), "conllu").decode() == template.format("NEW")


def test_a_file_that_stops_short_does_not_run_into_the_next(saved):
    sentences = tagged(saved(PLAIN.format("_").rstrip())) * 2
    assert len(et.read_corpus(io.BytesIO(written(sentences, "conllu")))) == 2


def test_a_corpus_keeps_its_conllu_lines(saved, tmp_path):
    corpus = et.read_corpus(saved((CONLLU + PLAIN).format("OLD")))[:1]
    corpus.tags[0] = ["NEW", "NEW"]
    et.write_corpus(corpus, tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == CONLLU.format("NEW")


def test_marks_replace_older_ones(saved):
    once = written(tagged(saved(CONLLU.format("_")), confidences=0.5, unknown=True), "conllu")
    assert b"\tA=b|Confidence=0.500|Unknown=Yes\n" in once
    assert b"\tA=b|Confidence=0.250\n" in written(
        tagged(saved(once), confidences=0.25, unknown=False), "conllu"
    )


@pytest.mark.parametrize("format", ["conllu", "tsv", "columns", "ssf", "csv", "jsonl"])
def test_marks_do_not_stop_a_file_being_read(format):
    data = written([Sentence(["a", "b"], ["X", "Y"], confidences=[0.125, 1], unknown=[True, False])], format)
    assert b"0.125" in data
    assert et.read_corpus(io.BytesIO(data)) == et.Corpus([["a", "b"]], [["X", "Y"]])


@pytest.mark.parametrize("format", ["conllu", "tsv", "ssf", "csv", "xlsx", "jsonl"])
def test_chunks_are_added_to_a_file_that_had_none(saved, format):
    plain = saved(written([Sentence(["a", "b"], ["X", "NOUN"])] * 2, format))
    copy = et.read_corpus(io.BytesIO(written(tagged(plain, chunks="B-NP"), format)))
    assert copy == et.Corpus([["a", "b"]] * 2, [["NEW"] * 2] * 2, [["B-NP"] * 2] * 2)


def test_conllu_from_raw_text():
    words = WrittenWords(["de", "el", "!"], multiword=[(0, 2, "del")], glued=[1])
    assert written([Sentence(words, ["ADP", "DET", "X"])], "conllu").decode() == (
        "# sent_id = 1\n# text = del!\n"
        + WORD.format("1-2", "del", "_", "_", "SpaceAfter=No")
        + "".join(
            WORD.format(n, word, tag, "_", "_")
            for n, word, tag in zip("123", words, ["ADP", "DET", "X"], strict=True)
        )
        + "\n"
    )


@pytest.mark.parametrize(
    ("format", "word", "tag"),
    [
        ("slash", "Hà Nội", "X"),
        ("slash", "a", "X/Y"),
        ("underscore", "NEW_YORK", "X"),
        ("tsv", "a\tb", "X"),
        ("tsv", "-DOCSTART-", "X"),
        ("conllu", "a\nb", "X"),
        ("conllu", "a", "_"),
        ("ssf", "((", "X"),
        ("xlsx", "a\x07", "X"),
        ("jsonl", "\ud800", "X"),
    ],
    ids=ascii,
)
def test_what_a_format_cannot_hold_is_refused_and_the_old_file_kept(saved, tmp_path, format, word, tag):
    path = saved("old")
    with pytest.raises(et.DataError, match=r"cannot hold|surrogate"):
        et.write_corpus(et.Corpus([[word]], [[tag]]), path, format)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_spreadsheets_get_text_not_formulas(tmp_path):
    corpus = et.Corpus([["=1+1", "@x", "'=a", "-5", "007"]], [["X"] * 5])
    for name in ("a.csv", "a.xlsx", "a.csv.gz"):
        et.write_corpus(corpus, tmp_path / name)
        assert et.read_corpus(tmp_path / name) == corpus
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [row["word"] for row in rows] == ["'=1+1", "'@x", "''=a", "-5", "007"]
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["B"]} == {"s"}


def test_a_sentence_from_a_pipe_is_given_before_the_next_is_sent():
    readable, writable = os.pipe()
    with os.fdopen(readable, "rb") as pipe, os.fdopen(writable, "wb", buffering=0) as sender:
        give_up = threading.Timer(20, sender.close)
        give_up.start()
        sender.write(CONLLU.format("_").encode())
        first = next(et.SentenceReader(pipe, for_tagging=True).batches())
        give_up.cancel()
        assert not sender.closed
        assert [sentence.words for sentence in first] == [["de", "el"]]


def test_streaming_takes_constant_memory(saved):
    def peak(sentences):
        path = saved(CONLLU.format("X" * 200) * sentences)
        tracemalloc.start()
        try:
            assert sum(1 for _ in et.SentenceReader(path, for_tagging=True)) == sentences
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(8_000) < 1.2 * peak(3_000)
