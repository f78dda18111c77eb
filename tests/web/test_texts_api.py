"""Texts, corpora with their layers, and finding words in them."""

import io
import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.corpus.formats.catalogue import FORMATS
from ensemble_tagger.limits import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES
from tests.web.test_review_api import EDITS, add, column, edit, exported, sentences

TREE = """\
1	Dogs	dog	NOUN	N	_	2	nsubj	_	_
2	eat	eat	VERB	V	Tense=Pres	0	root	_	_
3	ice	ice	NOUN	N	_	4	compound	_	_
4	cream	cream	NOUN	N	_	2	obj	_	_

"""


def layer(sentence, name):
    return [word["layers"].get(name, {}).get("human") for word in sentence["words"]]


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"tokens"}))
def test_a_corpus_in_any_format_is_added_with_its_tags(connect, sample_test, format):
    client, file = connect(), io.BytesIO()
    corpus = sample_test[:20]
    if format == "brackets":
        corpus = et.Corpus(corpus.words, corpus.tags, [["B-NP"] * len(words) for words in corpus.words])
    et.write_corpus(corpus, file, format)
    added = add(client, file.getvalue())
    assert (list(map(column, added)), [column(each, "human") for each in added]) == (
        corpus.words,
        corpus.tags,
    )
    assert set(client.get("/api/project").json()["tags"]) == set(itertools.chain(*corpus.tags))


@pytest.mark.parametrize("name", ["ta_ttb", "mr_ufal", "vi_vtb"])
def test_a_treebank_comes_out_as_it_went_in(connect, corpora, tmp_path, name):
    client, treebank = connect(), et.load_dataset(name).dev[:40]
    et.write_corpus(treebank, tmp_path / "in.conllu")
    add(client, (tmp_path / "in.conllu").read_bytes())
    copy = et.read_corpus(exported(client, tmp_path))
    assert copy == treebank
    assert [each.id for each in copy.sentences()] == [each.id for each in treebank.sentences()]
    assert [words.multiword for words in copy.words] == [words.multiword for words in treebank.words]


def test_a_corpus_gives_the_column_that_the_project_has(connect):
    [sentence] = add(connect(tags=["N", "V", "A"]), TREE)
    assert (column(sentence, "human"), layer(sentence, "upos")[0]) == (["N", "V", "N", "N"], "NOUN")


def test_a_machines_tags_are_not_taken_for_a_persons(connect):
    client = connect()
    client.post("/api/texts?checked=false", content=TREE)
    [sentence] = sentences(client, "doubtful")
    assert (column(sentence, "human"), column(sentence, "machine")[0]) == ([None] * 4, "NOUN")


def test_an_empty_project_has_no_matches(connect):
    assert connect().get("/api/occurrences?pattern=a b").json() == {"total": 0, "occurrences": []}


def test_any_layer_is_searched_by_its_name(connect):
    client = connect()
    add(client, TREE)
    found = client.get(
        "/api/occurrences", params={"pattern": '[lemma="dog" & upos="NOUN"] [feats.Tense="Pres"]'}
    )
    assert [(each["start"], each["end"]) for each in found.json()["occurrences"]] == [(0, 2)]
    assert "Did you mean 'lemma'" in client.get("/api/sentences", params={"pattern": '[lema="dog"]'}).text


def test_markup_in_raw_text_is_left_out(connect):
    [sentence] = add(connect(), "<p>Dogs <b>bark</b> &amp; run.</p>")
    assert sentence["text"].strip() == "Dogs bark & run."


def test_only_a_file_may_be_large(connect):
    client, text = connect(), "Dogs bark.\n" + (" " * 999 + "\n") * (MAX_REQUEST_BYTES // 1000)
    assert [client.post(path, content=text).status_code for path in ("/api/texts", "/api/files")] == [
        413,
        200,
    ]
    assert client.post("/api/files", content=b" " * (MAX_UPLOAD_BYTES + 1)).status_code == 413


def test_heads_follow_their_words_through_edits(connect):
    client = connect()
    first, _ = add(client, TREE * 2)
    [sentence] = edit(client, first, "split_word", index=0, parts=["Dog", "s"]).json()
    assert layer(sentence, "head") == [None, None, "0", "5", "3"]
    [sentence] = edit(client, sentence, "merge_words", index=0).json()
    [sentence] = edit(client, sentence, "merge_sentences").json()
    assert layer(sentence, "head") == [None, "0", "4", "2", "6", "0", "8", "6"]
    _, rest = edit(client, sentence, "split_sentence", index=6).json()
    assert layer(rest, "head") == ["2", None]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("head", "9", "number of another"), ("lema", "x", "Did you mean 'lemma'"), ("lemma", "a\tb", "a tab")],
)
def test_a_value_that_no_corpus_could_hold_is_refused(connect, name, value, cause):
    client = connect()
    [sentence] = add(client, TREE)
    assert cause in edit(client, sentence, "tag", index=0, layer=name, tag=value).text
    assert sentences(client) == [sentence]


def test_an_export_opens_a_document_for_each_text_and_names_what_it_cannot_hold(connect):
    client = connect()
    for name in ("one", "two", "one"):
        reply = client.post("/api/texts", params={"name": name}, content=TREE).json()
    assert reply["warning"] == "this text is in the project already, as “one”"
    documents = [line for line in client.get("/api/export").text.splitlines() if "newdoc" in line]
    assert documents == [f"# newdoc id = {name}" for name in ("one", "two", "one (2)")]
    reply = client.get("/api/export?format=slash&text=2")
    assert reply.text.count("Dogs/NOUN") == 1 and "lemma" in reply.headers["X-Left-Out"]


def test_a_removed_text_comes_back_with_its_work(client):
    first, second = add(client)
    [first] = edit(client, first, "tag", index=0, tag="X").json()
    client.post("/api/texts/1", json={"removed": True, "author": "closed since"})
    [later] = add(client, "Another text.")
    assert client.get("/api/occurrences?pattern=/X").json()["total"] == 0
    assert client.get("/api/project").json()["progress"]["checked_words"] == 0
    texts = client.post("/api/texts/1", json={"removed": False, "name": "Story"}).json()
    assert [(text["name"], text["checked_words"]) for text in texts] == [("Story", 1), ("Text 2", 0)]
    assert sentences(client) == [first, second, later]


def test_many_edits_are_made_all_or_not_at_all(client):
    first, second = add(client)
    tag = {"action": "tag", "tag": "X"}
    edits = [
        {"id": each["id"], "revision": each["revision"], "edit": tag | {"index": index}}
        for each, index in [(first, 0), (first, 2), (second, 1)]
    ]
    [second] = edit(client, second, "tag", "other", index=1, tag="SYM").json()
    assert client.post("/api/edits", json={"edits": edits}).status_code == 409
    assert sentences(client) == [first, second]
    [changed] = client.post("/api/edits", json={"edits": edits[:2]}).json()
    assert column(changed, "human")[:3] == ["X", None, "X"]


ITEMS = st.sampled_from(
    ["*", "the|a", "*e*", "/X", "/NOUN|VERB", "*d/V*", ".", "ice\\ cream", "[]", '[tag!="X"]', '"b.*"']
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EDITS, max_size=3), st.lists(ITEMS, min_size=1, max_size=3).map(" ".join), st.booleans())
def test_the_index_finds_what_search_does_after_any_edits(client, edits, pattern, ignore_case):
    now = sentences(client) or add(client)
    for place, action, index, parts in edits:
        details = {"tag": {"tag": "X"}, "split_word": {"parts": parts}}.get(action, {})
        edit(
            client,
            now[place % len(now)],
            action,
            **details,
            **{"index": index} if action != "merge_sentences" else {},
        )
        now = sentences(client)
    tags = [[word["human"] or word["machine"] for word in each["words"]] for each in now]
    matches = et.search(et.Corpus(list(map(column, now)), tags), pattern, ignore_case=ignore_case)
    asked = {"pattern": pattern, "ignore_case": ignore_case, "limit": 1000}
    found = client.get("/api/occurrences", params=asked).json()["occurrences"]
    assert [(each["sentence"], each["start"], each["end"]) for each in found] == [
        (now[match.sentence], match.start, match.end) for match in matches
    ]
    page = client.get("/api/occurrences", params=asked | {"offset": 2, "limit": 5}).json()
    assert page == {"total": len(found), "occurrences": found[2:7]}
