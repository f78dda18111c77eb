import asyncio
import dataclasses
from itertools import chain

import httpx
import pytest

import ensemble_tagger as et

TEXT = "We book a room. 😀 Zorblax runs home!"


@pytest.mark.parametrize("text", [TEXT, f"{TEXT} " * 200, "", " \n"])
def test_text_is_tagged_as_in_python(client, small_model, text):
    expected = [[token._asdict() for token in tokens] for tokens in et.load(small_model).tag_text(text)]
    for word in chain.from_iterable(expected):
        del word["layers"]  # a model of one layer has said it all in `tag`
    assert client.post("/api/tag", json={"text": text}).json() == {"sentences": expected}


def test_words_are_tagged_as_in_python(client, small_model):
    sentences = [["We", "book", "New York"], [], ["<script>"]]
    reply = client.post("/api/tag", json={"sentences": sentences}).json()["sentences"]
    assert [[(word["text"], word["tag"]) for word in words] for words in reply] == et.load(
        small_model
    ).tag_sents(sentences)


@pytest.mark.parametrize("bad_requests", [0, 1])
def test_requests_at_once_get_their_own_replies(client, small_model, sample_test, monkeypatch, bad_requests):
    requests = [sample_test.words[start : start + start % 3] for start in range(30)]
    expected = list(map(et.load(small_model).tag_sents, requests))
    calls, find = [], et.Tagger.find_layers
    monkeypatch.setattr(
        et.Tagger, "find_layers", lambda *args, **named: calls.append(1) or find(*args, **named)
    )

    async def send():
        transport = httpx.ASGITransport(client.app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
            bodies = ({"sentences": each} for each in [*requests, *[5] * bad_requests])
            return await asyncio.gather(*(http.post("/api/tag", json=body) for body in bodies))

    replies = asyncio.run(send())
    assert [reply.status_code for reply in replies] == [200] * 30 + [422] * bad_requests
    found = [reply.json()["sentences"] for reply in replies[:30]]
    assert [[[(word["text"], word["tag"]) for word in words] for words in each] for each in found] == expected
    assert bad_requests or len(calls) == 1


def test_compare_gives_each_members_tags(client, small_model):
    reply = client.post("/api/compare", json={"text": TEXT}).json()
    members = et.load(small_model).members_
    assert reply["members"] == list(members)
    for sentence in reply["sentences"]:
        words = [word["text"] for word in sentence["words"]]
        opinions = zip(*(member.predict([words])[0] for member in members.values()), strict=True)
        assert [tuple(word["members"]) for word in sentence["words"]] == list(opinions)
    assert len(reply["sentences"]) == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{}", "either 'text' or 'sentences'"),
        ('{"text": "a", "sentences": []}', "either 'text' or 'sentences'"),
        ('{"sentences": ["a"]}', "sentences.0"),
        ('{"sentences": [[""]]}', "sentences.0.0"),
        ('{"text": 5}', "text"),
        ('{"text": "\\ud800"}', "JSON"),
        ('{"text', "JSON"),
    ],
)
def test_mistakes_are_named(client, body, cause):
    reply = client.post("/api/tag", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422 and cause in reply.json()["detail"]


def test_a_form_post_is_told_to_send_json(client):
    assert (
        "Content-Type: application/json" in client.post("/api/compare", data={"text": "Hi"}).json()["detail"]
    )


def test_without_a_model_there_is_no_tagging(connect):
    reply = connect().post("/api/tag", json={"text": "Hi"})
    assert reply.status_code == 409 and "no model" in reply.text


def test_tagging_leaves_no_project_file(client, project):
    for path in ("/", "/review", "/api/project", "/api/sentences"):
        assert client.get(path).status_code == 200
    assert client.post("/api/tag", json={"text": TEXT}).status_code == 200
    assert not project.exists()


def test_the_docs_page_lists_the_whole_api(client):
    page, api = client.get("/docs").text, client.get("/openapi.json").json()
    assert len(api["paths"]) > 10
    assert all(f"<code>{path}</code>" in page for path in api["paths"])
    assert all(f'id="{name}"' in page for name in api["components"]["schemas"])


def test_a_word_is_explained(client, small_model):
    words = ["We", "book", "Zorblax"]
    reply = client.post("/api/explain", json={"words": words, "index": 2}).json()
    assert reply["explanation"] == dataclasses.asdict(et.explain(et.load(small_model), [words])[0][2])
    assert reply["alternatives"][0]["probability"] == et.load(small_model).predict_proba([words])[0][2].max()
    assert client.post("/api/explain", json={"words": words, "index": 3}).status_code == 400


def test_other_layers_and_spans_come_with_their_offsets(connect, layered_model):
    client, text = connect(layered_model), "😀 They water the plants. We read a book."
    reply, tagged = client.post("/api/tag", json={"text": text}).json(), et.load(layered_model).tag_text(text)
    assert reply["sentences"] == [[token._asdict() for token in tokens] for tokens in tagged]
    assert [tuple(span.values())[:4] for span in reply["spans"]] == tagged.spans()
    last = reply["spans"][-1]
    assert (text[last["start"] : last["end"]], last["sentence"], last["words"]) == ("a book", 1, [2, 4])
    reply = client.post("/api/tag", json={"sentences": [[], ["We", "sing"]]}).json()
    place = {"start": None, "end": None, "sentence": 1, "words": [0, 1]}
    assert reply["spans"] == [{"layer": "ner", "type": "WHO", **place}]


@pytest.mark.parametrize("layer", ["lemma", "feats", "ner"])
def test_a_model_of_any_one_layer_is_served(connect, layered_corpus, tmp_path, layer):
    model = et.Pipeline([layer], tagger="fast").fit(layered_corpus)
    model.save(tmp_path / "model.etm")
    client, words = connect(tmp_path / "model.etm"), ["the", "plants"]
    [expected] = model.predict([words])
    reply = client.post("/api/tag", json={"sentences": [words]}).json()
    assert [word["tag"] for word in reply["sentences"][0]] == expected
    assert ("spans" in reply) == (layer == "ner")
    [compared] = client.post("/api/compare", json={"text": "the plants"}).json()["sentences"]
    assert [word["tag"] for word in compared["words"]] == expected
    reply = client.post("/api/explain", json={"words": words, "index": 0}).json()
    assert (reply["explanation"]["tag"], reply["explanation"]["notes"]) == (expected[0], [])
