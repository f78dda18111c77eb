"""`tag` neither writes over what a file says of its words, nor mistakes it for text."""

import io

import pytest

import ensemble_tagger as et


@pytest.fixture
def tagged(sample_tagger, tmp_path):
    def tag(text, name="in.txt", **options):
        (tmp_path / name).write_text(text)
        output = io.BytesIO()
        et.FileTagger(sample_tagger, **options).tag(tmp_path / name, output)
        return output.getvalue().decode("utf-8-sig")

    return tag


@pytest.mark.parametrize("heading", ["text", "token"])
def test_the_labels_of_whole_sentences_are_not_tags(tagged, heading):
    with pytest.raises(et.DataError, match=r"in\.csv:2: each row seems to hold a sentence"):
        tagged(f"{heading},label\nI liked this film,positive\nIt was far too long,negative\n", "in.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The\tO\ndog\tB-PER\n.\tO\n", "The\tO\tDET\ndog\tB-PER\tNOUN\n.\tO\tPUNCT\n"),
        ("word,tag\nThe,O\ndog,B-PER\n", "word,tag,upos\nThe,O,DET\ndog,B-PER,NOUN\n"),
    ],
)
def test_entity_labels_stay(tagged, text, expected):
    assert tagged(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The/HAND dog sleeps .\n", "The/HAND dog/NOUN sleeps/VERB ./PUNCT\n"),
        ("The dog_PROPN sleeps .\n", "The_DET dog_PROPN sleeps_VERB ._PUNCT\n"),
        ("The\ndog\tHAND\nsleeps\n.\n", "The\tDET\ndog\tHAND\nsleeps\tVERB\n.\tPUNCT\n"),
        ("The\tthe\t_\ndog\tdog\tHAND\n.\t.\t_\n", "The\tthe\tDET\ndog\tdog\tHAND\n.\t.\tPUNCT\n"),
    ],
)
def test_a_few_tags_among_untagged_words_are_kept(tagged, text, expected):
    assert tagged(text, keep_tags=True) == expected


@pytest.mark.parametrize("keep_tags", [False, True])
def test_an_empty_column_beside_lemmas_gets_the_tags(tagged, keep_tags):
    text = "The\tthe\t{}\ndog\tdog\t{}\nsleeps\tsleep\t{}\n"
    assert tagged(text.format(*"___"), keep_tags=keep_tags) == text.format("DET", "NOUN", "VERB")


def test_prose_with_slashes_stays_prose(tagged):
    text = "She uses TCP/IP and/or my_file at 5 km/h, see http://a.org/ABC now.\n"
    assert tagged(text, keep_tags=True) == tagged(text)


def test_an_old_confidence_goes_with_the_old_tag(tagged):
    line = "1\tThe\t_\t{}\t_\t_\t_\t_\t_\t{}SpaceAfter=No\n\n"
    assert tagged(line.format("X", "Confidence=0.123|")) == line.format("DET", "")


def test_entity_labels_in_running_text_are_not_replaced_in_place(sample_tagger, tmp_path):
    (path := tmp_path / "in.txt").write_text(text := "The/O dog/B-PER sleeps/O\n")
    with pytest.raises(et.DataError, match="cannot be changed in place"):
        et.FileTagger(sample_tagger).tag(path, path, overwrite_input=True)
    assert path.read_text() == text
