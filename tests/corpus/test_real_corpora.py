import io
import warnings

import pytest

import ensemble_tagger as et

pytestmark = pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")

RAW = {
    "telugu.pos": ("underscore", 994, 9_999, 0),
    "hindi.pos": ("underscore", 540, 9_408, 27),
    "marathi.pos": ("underscore", 1_197, 19_066, 5),
    "bangla.pos": ("underscore", 896, 10_281, 11),
    "Khasi Corpus.txt": ("slash", 30, 1_843, 0),
    "magahi_story_corpus4.txt": ("backslash", 389, 5_168, 0),
    "iiit_hcu_inter_chunk_utf.ssf": ("ssf", 3_214, 17_564, 0),
    "iiit_hcu_intra_chunk_v1.conll": ("conllx", 3_185, 17_262, 0),
    "pa_puntb-ud-test.conllu": ("conllu", 299, 6_220, 0),
}
TRAIN_AND_TEST_TOKENS = {
    "te_mtg": (5_082, 721),
    "ta_ttb": (6_329, 1_989),
    "mr_ufal": (2_997, 412),
    "hu_szeged": (20_166, 10_448),
    "wo_wtb": (23_561, 10_403),
    "vi_vtb": (20_215, 11_692),
    "tr_imst": (37_522, 10_032),
    "yor_masakha": (22_104, 17_351),
    "swa_masakha": (20_898, 16_074),
    "as_aspos": (33_493, 1_766),
    "te_iiit": (8_116, 1_883),
    "pa_puntb": (5_015, 1_205),
    "en_brown": (1_043_913, 117_279),
    "en_conll2000": (211_727, 47_377),
}


def retagged(path, retag):
    reader, output = et.SentenceReader(path, for_tagging=True), io.BytesIO()
    with et.SentenceWriter(output, reader.format) as writer:
        for batch in reader.batches():
            for sentence in batch:
                sentence.tags = retag(sentence)
            writer.write(batch)
    return output.getvalue()


@pytest.mark.parametrize("name", RAW)
def test_files_as_their_makers_saved_them(corpora, name):
    corpus = et.read_corpus(corpora / "raw" / name)
    untagged = sum(tags.count(None) for tags in corpus.tags)
    assert (corpus.origins[0].format, len(corpus), corpus.token_count, untagged) == RAW[name]


@pytest.mark.parametrize("name", TRAIN_AND_TEST_TOKENS)
def test_named_datasets(corpora, name):
    dataset = et.load_dataset(name)
    assert (dataset.train.token_count, dataset.test.token_count) == TRAIN_AND_TEST_TOKENS[name]
    assert (dataset.dev is None) == (name in ("te_iiit", "pa_puntb", "en_brown", "en_conll2000"))


@pytest.mark.parametrize(
    ("file", "reported"),
    [
        ("raw/Khasi Corpus.txt", r"2 glued tokens .*:61 'jah/ITV,/SYM'.*:66 'ka/3PSFba/COM'"),
        ("as_aspos/dev.txt", r"1 glued token .*dev.txt:166"),
        ("raw/hindi.pos", r"27 untagged tokens .*hindi.pos:201"),
    ],
)
def test_flaws_make_one_warning(corpora, file, reported):
    with pytest.warns(et.DataWarning, match=reported) as caught:
        et.read_corpus(corpora / file)
    assert len(caught) == 1
    with pytest.raises(et.DataError, match="strict"):
        et.read_corpus(corpora / file, strict=True)


def test_underscores_inside_words_stay_there(corpora):
    with warnings.catch_warnings(action="error"):
        corpus = et.read_corpus(corpora / "raw/telugu.pos")
    assert sum("_" in word for words in corpus.words for word in words) == 24
    assert not any("_" in tag for tags in corpus.tags for tag in tags)


def test_chunks_trees_and_fine_tags(corpora):
    ssf = et.read_corpus(corpora / "raw/iiit_hcu_inter_chunk_utf.ssf")
    assert sum(label.startswith("B-") for labels in ssf.chunks for label in labels) == 13_387
    conllx = et.read_corpus(corpora / "raw/iiit_hcu_intra_chunk_v1.conll")
    assert conllx.tags[0] == ssf.tags[0]
    assert all(0 in heads for heads in conllx.heads)
    assert len({tag for tags in et.load_dataset("ta_ttb", "xpos").train.tags for tag in tags}) == 210


@pytest.mark.parametrize("name", ["hindi.pos", "Khasi Corpus.txt", *list(RAW)[5:]])
def test_a_file_given_its_own_tags_is_unchanged(corpora, name):
    path = corpora / "raw" / name
    assert retagged(path, lambda sentence: sentence.tags) == path.read_bytes()


@pytest.mark.parametrize("name", ["ta_ttb", "vi_vtb", "wo_wtb"])
def test_tagging_conllu_changes_one_column_and_udtools_agrees(corpora, needs, name):
    udeval = needs("udtools.udeval")
    path = corpora / name / f"{name}-ud-test.conllu"
    output = retagged(path, lambda sentence: ["NOUN"] * len(sentence.words))

    def without_upos(data):
        return [line.split(b"\t")[:3] + line.split(b"\t")[4:] for line in data.split(b"\n")]

    assert without_upos(output) == without_upos(path.read_bytes())
    gold, ours = (
        udeval.load_conllu(io.StringIO(data.decode()), "", {}) for data in (path.read_bytes(), output)
    )
    corpus = et.read_corpus(path)
    accuracy = sum(tags.count("NOUN") for tags in corpus.tags) / corpus.token_count
    assert udeval.evaluate(gold, ours)["UPOS"].f1 == pytest.approx(accuracy)


@pytest.mark.parametrize("format", ["conllu", "columns", "ssf", "csv", "xlsx", "jsonl"])
def test_chunks_survive_conversion(corpora, tmp_path, format):
    corpus = et.read_corpus(corpora / "raw/iiit_hcu_inter_chunk_utf.ssf")[:200]
    et.write_corpus(corpus, tmp_path / "copy", format)
    copy = et.read_corpus(tmp_path / "copy")
    assert (copy.words, copy.tags, copy.chunks) == (corpus.words, corpus.tags, corpus.chunks)


@pytest.mark.parametrize("format", ["slash", "underscore", "backslash", "pipe", "tsv", "conllx", "nltk"])
@pytest.mark.parametrize("name", ["magahi_story_corpus4.txt", "telugu.pos", "hindi.pos"])
def test_real_words_and_tags_survive_conversion(corpora, tmp_path, name, format):
    corpus = et.read_corpus(corpora / "raw" / name)
    et.write_corpus(corpus, tmp_path / "copy", format)
    copy = et.read_corpus(tmp_path / "copy")
    assert (copy.words, copy.tags) == (corpus.words, corpus.tags)
