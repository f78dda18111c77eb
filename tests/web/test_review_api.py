import gzip
import io
import shutil
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.corpus.formats.catalogue import FORMATS
from ensemble_tagger.limits import MAX_REVIEW_SENTENCE_WORDS

TEXT = "The children read a book. Zorblax glimmered wanly, ice cream melted."


def add(client, text=TEXT):
    client.post("/api/texts", content=text).raise_for_status()
    return sentences(client)


def sentences(client, view="all"):
    return client.get("/api/sentences", params={"view": view, "limit": 1000}).json()


def edit(client, sentence, action, author="", **details):
    body = {"revision": sentence["revision"], "author": author, "edit": {"action": action, **details}}
    return client.post(f"/api/sentences/{sentence['id']}", json=body)


def column(sentence, name="text"):
    return [word[name] for word in sentence["words"]]


def exported(client, folder, **choices):
    reply = client.get("/api/export", params=choices).raise_for_status()
    path = folder / reply.headers["content-disposition"].split('"')[1]
    path.write_bytes(reply.content)
    return path


def retrain(client):
    return finish(client, "retrain")


def finish(client, job, **details):
    client.post(f"/api/{job}", json=details).raise_for_status()
    while (overview := client.get("/api/project").json())["training"]["state"] == "running":
        time.sleep(0.2)
    return overview


def test_the_most_doubtful_sentence_comes_first(client):
    easy, hard = add(client)
    assert sentences(client, "doubtful") == [hard, easy]
    [hard] = edit(client, hard, "confirm", tags=column(hard, "machine")).json()
    assert (sentences(client, "doubtful"), sentences(client, "checked")) == ([easy], [hard])


def test_human_tags_stay_apart_from_the_models(client):
    first, _ = add(client)
    [changed] = edit(client, first, "tag", index=4, tag="X").json()
    assert column(changed, "human") == [None, None, None, None, "X", None]
    assert column(changed, "machine") == column(first, "machine")
    assert edit(client, changed, "tag", index=4, tag=None).json()[0]["words"] == first["words"]


def test_a_tag_must_be_added_before_it_is_used(client):
    first, _ = add(client)
    assert "Did you mean 'NOUN'" in edit(client, first, "tag", index=0, tag="NUON").text
    for tag in ("", "two words", "a\tb", "_", "\x1b[0m", "x" * 500):
        assert client.post("/api/tags", json={"add": [tag]}).status_code == 400
    assert "నామ" in client.post("/api/tags", json={"add": ["నామ"]}).json()["tags"]
    assert edit(client, first, "tag", index=0, tag="నామ").status_code == 200
    assert "నామ" not in client.post("/api/tags", json={"remove": ["నామ"]}).json()["tags"]


def test_a_tag_can_be_added_beside_a_models_tags_with_spaces(connect, tmp_path):
    et.HMMTagger().fit([["Delhi", "sleeps"]], [["proper noun", "verb"]]).save(tmp_path / "spaced.etm")
    reply = connect(tmp_path / "spaced.etm").post("/api/tags", json={"add": ["noun"]})
    assert reply.json()["tags"] == ["proper noun", "verb", "noun"]


def test_words_split_and_merge_and_keep_their_neighbours_tags(client):
    _, sentence = add(client)
    [sentence] = edit(client, sentence, "tag", index=6, tag="VERB").json()
    [sentence] = edit(client, sentence, "merge_words", index=4).json()
    [sentence] = edit(client, sentence, "split_word", index=0, parts=["Zor", "blax"]).json()
    assert column(sentence) == ["Zor", "blax", "glimmered", "wanly", ",", "ice cream", "melted", "."]
    assert column(sentence) == [sentence["text"][word["start"] : word["end"]] for word in sentence["words"]]
    assert column(sentence, "human") == [None] * 6 + ["VERB", None]
    assert None not in column(sentence, "machine")


def test_parts_that_do_not_spell_a_word_make_a_contraction(connect, tmp_path):
    client = connect()
    [sentence] = add(client, "Vino del mar.")
    [sentence] = edit(client, sentence, "split_word", index=1, parts=["de", "el"]).json()
    assert edit(client, sentence, "split_sentence", index=2).status_code == 400
    assert edit(client, sentence, "merge_words", index=2).status_code == 400
    assert "\n2-3\tdel\t" in exported(client, tmp_path, content="all").read_text()
    assert column(edit(client, sentence, "merge_words", index=1).json()[0]) == ["Vino", "del", "mar", "."]


def test_a_word_is_not_split_before_a_vowel_sign(connect):
    client = connect()
    [sentence] = add(client, "ఇంటికి")
    assert "vowel sign" in edit(client, sentence, "split_word", index=0, parts=["ఇంట", "ికి"]).text
    assert edit(client, sentence, "split_word", index=0, parts=["ఇంటి", "కి"]).status_code == 200


def test_sentences_merge_within_a_text_and_split_again(client):
    add(client)
    first, second, other = add(client, "Another text.")
    assert "last sentence" in edit(client, second, "merge_sentences").text
    [merged] = edit(client, first, "merge_sentences").json()
    assert merged["text"].strip() == TEXT and sentences(client) == [merged, other]
    again = edit(client, merged, "split_sentence", index=6).json()
    assert [(each["id"], each["words"]) for each in again] == [
        (each["id"], each["words"]) for each in (first, second)
    ]


EDITS = st.tuples(
    st.integers(0, 5),
    st.sampled_from(["tag", "split_word", "merge_words", "split_sentence", "merge_sentences"]),
    st.integers(0, 6),
    st.sampled_from([["Th", "e"], ["de", "el"], ["bo", "o", "k"]]),
)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EDITS, min_size=5, max_size=12))
def test_any_edits_keep_the_text_and_can_all_be_undone_and_redone(client, edits):
    start = sentences(client) or add(client)
    done = 0
    for place, action, index, parts in edits:
        now = sentences(client)
        details = {"tag": {"tag": "X"}, "split_word": {"parts": parts}}.get(action, {})
        details |= {} if action == "merge_sentences" else {"index": index}
        status = edit(client, now[place % len(now)], action, **details).status_code
        assert status in (200, 400)
        done += status == 200
    assert "".join(each["text"] for each in sentences(client)).strip() == TEXT
    assert client.get("/api/export?content=all").status_code == 200
    end = sentences(client)
    for step, expected in [("undo", start), ("redo", end), ("undo", start)]:
        for _ in range(done):
            client.post(f"/api/{step}", json={}).raise_for_status()
        assert sentences(client) == expected


def test_adding_a_text_can_be_undone(client):
    add(client)
    assert client.post("/api/undo", json={}).json() == sentences(client) == []
    assert "nothing to undo" in client.post("/api/undo", json={}).text


def test_of_edits_to_one_revision_only_one_is_taken(connect, small_model):
    clients = [connect(small_model), connect(small_model)]
    first, _ = add(clients[0])
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda at: edit(clients[at % 2], first, "tag", index=at, tag="X"), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    assert column(sentences(clients[0])[0], "human").count("X") == 1


def test_undo_never_takes_back_anothers_work(client):
    first, _ = add(client)
    [first] = edit(client, first, "tag", "left", index=0, tag="X").json()
    [first] = edit(client, first, "tag", "right", index=1, tag="X").json()
    assert client.post("/api/undo", json={"author": "left"}).status_code == 409
    assert sentences(client)[0] == first


def test_a_refused_undo_does_not_block_earlier_ones(client):
    first, second = add(client)
    edit(client, first, "tag", "left", index=0, tag="X")
    [second] = edit(client, second, "tag", "left", index=0, tag="X").json()
    [second] = edit(client, second, "tag", "right", index=1, tag="X").json()
    assert "cannot undo the tag X for “Zorblax”" in client.post("/api/undo", json={"author": "left"}).text
    assert client.post("/api/undo", json={"author": "left"}).json() == [first]
    assert sentences(client) == [first, second]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_text_is_read_however_it_was_saved(connect, saved):
    added = add(connect(), saved("ਉਹ ਘਰ\nਗਿਆ।\n\nA café"))
    assert list(map(column, added)) == [["ਉਹ", "ਘਰ", "ਗਿਆ", "।"], ["A", "café"]]


@pytest.mark.parametrize(("body", "cause"), [(b"Fine.\ncaf\xe9 au lait", ":2:"), (b" \n", "no words")])
def test_unusable_text_adds_nothing(client, body, cause):
    reply = client.post("/api/texts", content=body)
    assert reply.status_code == 400 and cause in reply.text
    assert sentences(client) == []


def test_text_is_kept_as_typed_and_an_endless_sentence_is_broken_up(client):
    word = unicodedata.normalize("NFD", "café")
    added = add(client, f"{word} " * (2 * MAX_REVIEW_SENTENCE_WORDS + 1))
    assert list(map(column, added)) == [[word] * MAX_REVIEW_SENTENCE_WORDS] * 2 + [[word]]


@pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")
def test_export_gives_only_the_tags_asked_for(client, tmp_path):
    first, second = add(client)
    assert "no checked sentences" in client.get("/api/export").text
    edit(client, first, "confirm", tags=["X"] * 6)
    edit(client, second, "tag", index=0, tag="SYM")

    def tags(content):
        return et.read_corpus(exported(client, tmp_path, content=content)).tags

    assert tags("checked") == [["X"] * 6]
    assert tags("human") == [["X"] * 6, ["SYM"] + [None] * 7]
    assert tags("all") == [["X"] * 6, ["SYM", *column(second, "machine")[1:]]]


def test_every_format_reads_back_and_a_formula_stays_text(connect, tmp_path):
    client = connect(tags=["N", "V"])
    [sentence] = add(client, "ఇంటికి ran x")
    [sentence] = edit(client, sentence, "split_word", index=2, parts=["=1+1", "<script>"]).json()
    edit(client, sentence, "confirm", tags=["N", "V", "N", "N"])
    for name in FORMATS.keys() - {"tokens"}:
        corpus = et.read_corpus(exported(client, tmp_path, format=name), format=name)
        assert list(corpus) == [[("ఇంటికి", "N"), ("ran", "V"), ("=1+1", "N"), ("<script>", "N")]], name
    sheet = openpyxl.load_workbook(io.BytesIO(client.get("/api/export?format=xlsx").content)).active
    assert [cell.data_type for row in sheet for cell in row if cell.value == "=1+1"] == ["s"]
    assert "'=1+1" in client.get("/api/export?format=csv").text


def test_a_project_grows_from_a_tagset_to_a_model(connect, project, tmp_path):
    client = connect(tags=["N", "V", "."])
    first, second = add(client, "Dogs bark. Dogs sleep.")
    assert column(first, "machine") == [None] * 3
    assert "nothing to learn" in client.post("/api/retrain").text
    edit(client, first, "confirm", tags=["N", "V", "."])
    [second] = edit(client, second, "tag", index=1, tag="V").json()
    overview = retrain(client)
    assert (overview["training"]["state"], overview["model"]) == ("done", "review-1.etm")
    assert column(sentences(client)[1], "machine")[::2] == ["N", "."]
    assert column(sentences(client)[1], "human") == column(second, "human")

    moved = tmp_path / "moved"
    moved.mkdir()
    for path in (project, tmp_path / "review-1.etm"):
        shutil.move(path, moved)
    assert connect(path=moved / project.name).get("/api/project").json()["model"] == "review-1.etm"
    (moved / "review-1.etm").unlink()
    with pytest.raises(et.ModelError, match="name another"):
        connect(path=moved / project.name)


def test_a_model_is_not_displaced_by_one_that_knows_far_less(client, tmp_path):
    first, _ = add(client)
    edit(client, first, "confirm", tags=column(first, "machine"))
    (tmp_path / "review-1.etm").write_text("someone else's")
    overview = retrain(client)
    assert overview["model"] == "small.etm" and "--corpus" in overview["training"]["message"]
    assert list(et.load(tmp_path / "review-2.etm").members_) == ["hmm", "hmm2", "fast"]
    assert (tmp_path / "review-1.etm").read_text() == "someone else's"


def test_one_checked_word_in_each_sentence_does_not_displace_a_better_model(connect, corpora, tmp_path):
    data = et.load_dataset("wo_wtb")
    old = et.make_tagger("fast").fit(data.train[:40])
    old.save(tmp_path / "old.etm")
    client = connect(tmp_path / "old.etm")
    gold = {word: tag for sentence in data.train[40:190] for word, tag in sentence if tag in old.classes_}
    for sentence in add(client, "\n\n".join(map(" ".join, data.train.words[40:190]))):
        doubts = column(sentence, "confidence")
        index = doubts.index(min(doubts))
        edit(client, sentence, "tag", index=index, tag=gold.get(column(sentence)[index]))
    assert retrain(client)["model"] == "old.etm"
    assert et.load(tmp_path / "review-1.etm").score(data.dev) < old.score(data.dev) - 0.1


def test_without_its_corpus_a_model_is_borrowed_from_and_improved(connect, corpora, tmp_path):
    data = et.load_dataset("wo_wtb")
    et.make_tagger("fast").fit(data.train[:60]).save(tmp_path / "old.etm")
    client, scores = connect(tmp_path / "old.etm"), [et.load(tmp_path / "old.etm").score(data.dev)]
    add(client, "\n\n".join(map(" ".join, data.train.words[300:400])))
    for number, part in enumerate([data.train[60:110], data.train[110:170]], 1):
        et.write_corpus(et.Corpus(part.words, part.tags), tmp_path / "checked.jsonl")
        add(client, (tmp_path / "checked.jsonl").read_bytes())
        assert retrain(client)["model"] == f"review-{number}.etm"
        scores.append(et.load(tmp_path / f"review-{number}.etm").score(data.dev))
        (tmp_path / "old.etm").unlink(missing_ok=True)
    assert scores == sorted(scores)
    assert scores[-1] > et.make_tagger("fast").fit(data.train[60:170]).score(data.dev)


def test_a_corpus_that_is_not_the_models_does_not_displace_it(connect, small_model, sample_train, tmp_path):
    et.write_corpus(sample_train[:15], tmp_path / "part.tsv")
    client = connect(small_model, corpus={"source": [str(tmp_path / "part.tsv")]})
    add(client)
    assert retrain(client)["model"] == "small.etm"


def test_the_same_command_goes_on_with_the_retrained_model(connect, small_model, sample_model, root):
    corpus = {"source": [str(root / "configs" / "sample" / "train.txt")]}
    client = connect(small_model, corpus=corpus)
    edit(client, add(client)[0], "tag", index=0, tag="X")
    assert retrain(client)["model"] == "review-1.etm"
    for _ in range(2):
        client = connect(small_model, corpus=corpus)
        assert client.get("/api/project").json()["model"] == "review-1.etm"
    assert client.post("/api/model", json={"file": str(sample_model)}).status_code == 400
    first = client.get("/api/project").json()["models"][0]["file"]
    assert finish(client, "model", file=first)["model"] == "small.etm"
    assert connect(sample_model).get("/api/project").json()["model"] == "sample.etm"


def test_retraining_keeps_every_tag_on_offer(connect):
    client = connect(language="kha", tagger="hmm")
    offered = client.get("/api/project").json()["tags"]
    edit(client, add(client, "Nga wan.")[0], "confirm", tags=["1PSG", "COC", "CMN"])
    overview = retrain(client)
    assert (overview["model"], overview["tags"]) == ("review-1.etm", offered) and len(offered) > 50


def test_a_failed_retraining_says_why(connect, root, tmp_path):
    corpus = Path(shutil.copy(root / "configs" / "sample" / "test.txt", tmp_path))
    connect(corpus={"source": [str(corpus)]})
    corpus.unlink()
    training = retrain(connect())["training"]
    assert training["state"] == "failed" and "test.txt" in training["message"]


def test_another_model_retags_what_is_unchecked(connect, small_model):
    add(connect())
    assert all(None not in column(each, "machine") for each in sentences(connect(small_model)))


def test_a_language_brings_its_tagset(connect):
    language = et.load_language("te")
    assert connect(language="te").get("/api/project").json()["tags"] == list(
        language.tagsets[language.default_tagset]
    )
