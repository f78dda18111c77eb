"""The examples on the API page are real. Run this file as a script to record their replies again."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import ensemble_tagger as et

SAMPLE = Path(__file__).parents[2] / "configs" / "sample" / "train.txt"


def replayed(folder):
    """The examples, with the replies of a new project."""
    from fastapi.testclient import TestClient

    from ensemble_tagger.web.app import create_app
    from ensemble_tagger.web.examples import read_examples
    from ensemble_tagger.web.workbench import Workbench

    et.VotingTagger(["hmm", "rules"], folds=2).fit(et.read_corpus(SAMPLE)).save(folder / "sample.etm")
    bench = Workbench(folder / "review.sqlite", folder / "sample.etm")
    with TestClient(create_app(bench), base_url="http://localhost:8000") as client:
        for example in read_examples():
            body = {"content" if isinstance(example.get("body"), str) else "json": example.get("body")}
            reply = client.request(example["method"], example["url"], **body)
            assert reply.status_code == 200, f"{example['url']}: {reply.text}"
            while bench.trainer.status.state == "running":
                time.sleep(0.05)
            if "json" in reply.headers["content-type"]:
                yield {**example, "reply": json.loads(reply.text, parse_float=lambda n: round(float(n), 3))}
            else:
                yield {**example, "reply": reply.text}


def shape(value):
    """The names of the fields. Tags and figures may change with the taggers."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return [shape(item) for item in value[:1]] if isinstance(value, list) else None


def test_each_example_gets_a_reply_like_the_one_shown(needs, tmp_path):
    shown = needs("ensemble_tagger.web.examples").read_examples()
    for example, again in zip(shown, replayed(tmp_path), strict=True):
        assert shape(again) == shape(example), "run this file as a script to record the replies again"


@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_has_an_example_of_every_endpoint(client, browser, layout, width):
    page = browser.new_page(viewport={"width": width, "height": 720})

    def answer(route):
        reply = client.get(route.request.url)
        route.fulfill(body=reply.content, content_type=reply.headers["content-type"])

    page.route("**", answer)
    page.goto("http://localhost:8000/docs")
    endpoints = page.locator(".endpoint").all()
    assert len(endpoints) == sum(map(len, client.get("/openapi.json").json()["paths"].values()))
    for endpoint in endpoints:
        path = endpoint.locator("h3 code").inner_text()
        command, reply, *_ = endpoint.locator("pre").all_inner_texts() or ["no example", ""]
        assert path.partition("{")[0] in command and reply, f"add an example of {path} to examples.json"
    assert layout(page, "fitsWidth")
    assert layout(page, "overlaps", ".endpoint") == []


if __name__ == "__main__":
    from ensemble_tagger.web.examples import EXAMPLES, pretty

    with TemporaryDirectory() as temporary:
        EXAMPLES.write_text(pretty(list(replayed(Path(temporary)))) + "\n", encoding="utf-8")
