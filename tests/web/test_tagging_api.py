import asyncio
import dataclasses

import pytest

import ensemble_tagger as et

TEXT = "We book a room. 😀 Zorblax runs home!"


@pytest.mark.parametrize("text", [TEXT, f"{TEXT} " * 100, "", " \n"])
def test_text_is_tagged_as_in_python(client, small_model, text):
    expected = [[token._asdict() for token in tokens] for tokens in et.load(small_model).tag_text(text)]
    assert client.post("/api/tag", json={"text": text}).json() == {"sentences": expected}


def test_words_are_tagged_as_in_python(client, small_model):
    sentences = [["We", "book", "New York"], [], ["<script>"]]
    reply = client.post("/api/tag", json={"sentences": sentences}).json()["sentences"]
    assert [[(word["text"], word["tag"]) for word in words] for words in reply] == et.load(
        small_model
    ).tag_sents(sentences)


def test_requests_at_once_share_a_call_but_not_their_replies_or_failures(needs, sample_tagger, sample_test):
    batcher = needs("ensemble_tagger.web.batching").Batcher()
    requests = [sample_test.words[start : start + start % 3] for start in range(30)]

    async def send(all_requests):
        calls = (batcher.annotate(sample_tagger, sentences) for sentences in all_requests)
        return await asyncio.gather(*calls, return_exceptions=True)

    *despite_failure, failure = asyncio.run(send([*requests, ["not a list of words"]]))
    assert isinstance(failure, et.DataError)
    for replies in (asyncio.run(send(requests)), despite_failure):
        assert [[tags for tags, _, _ in reply] for reply in replies] == list(
            map(sample_tagger.predict, requests)
        )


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
        ('{"text": "\\ud800"}', "unicode"),
        ('{"text', "JSON"),
    ],
)
def test_mistakes_are_named(client, body, cause):
    reply = client.post("/api/tag", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422 and cause in reply.json()["detail"]


def test_a_form_post_is_told_to_send_json(client):
    assert "Content-Type: application/json" in client.post("/api/tag", data={"text": "Hi"}).json()["detail"]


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
