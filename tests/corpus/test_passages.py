"""A large file is read many sentences at a time, which must never show."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger import files
from ensemble_tagger.corpus import source

WORDS = st.sampled_from(["the", "dog", "barks", ".", "é", "కుక్క", "#", "<", "_", "New York", "-", "\u2028a"])
SENTENCES = st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=12)
GAPS = st.lists(
    st.sampled_from(["\n", "\n", " \n", "\t\n", "\n\n", "\n# a note\n"]), min_size=12, max_size=12
)
ROWS = {"conllu": "{0}\t{1}\t_\t{2}\t_\t_\t_\t_\t_\t_\n", "tsv": "{1}\t{2}\n"}


def typed(format, sentences, tags, gaps, line_end):
    rows = [
        "".join(ROWS[format].format(at, *pair) for at, pair in enumerate(zip(*both, strict=True), 1))
        for both in zip(sentences, tags, strict=True)
    ]
    return "".join(map(str.__add__, rows, gaps)).replace("\n", line_end).encode()


@pytest.mark.parametrize("format", ROWS)
@settings(max_examples=40, deadline=None, derandomize=True)
@given(SENTENCES, GAPS, st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 90))
def test_only_the_tags_change_wherever_a_file_is_cut(sample_tagger, format, sentences, gaps, line_end, size):
    sentences = [["the", "dog", "barks"]] * 30 + sentences  # from which the layout is decided
    gaps = ["\n"] * 30 + gaps
    old = typed(format, sentences, [["X"] * len(words) for words in sentences], gaps, line_end)
    output = io.BytesIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_CHUNK_BYTES", size)
        patch.setattr(source, "_PASSAGE_CHARACTERS", size)
        patch.setattr(source, "_TAGGING_SAMPLE", 200)
        et.FileTagger(sample_tagger, format=format).tag(io.BytesIO(old), output)
        read = list(et.SentenceReader(io.BytesIO(old), format, for_tagging=True))
    assert output.getvalue() == typed(format, sentences, sample_tagger.predict(sentences), gaps, line_end)
    assert [each.words for each in read if each.words] == sentences
    lines = old.decode().split(line_end)
    for each in read:
        for word, number in zip(each.words, each.origin.lines, strict=True):
            assert word in lines[number - 1].split("\t")


def test_a_word_that_cannot_be_written_is_found_by_its_line(saved, sample_tagger):
    rows = [ROWS["conllu"].format(1, word, "X") + "\n" for word in ["a", "b", "# c", "d"]]
    with pytest.raises(et.DataError, match=r"corpus:5: .* '# c'"):
        et.FileTagger(sample_tagger, to="tsv").tag(saved("".join(rows)), io.BytesIO())
