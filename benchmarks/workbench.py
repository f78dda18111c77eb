"""How long the Review page waits for the server in a project of 100,000 sentences, and in one of 1,000."""

import argparse
import io
import random
import statistics
import tempfile
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from fastapi.testclient import TestClient

import ensemble_tagger as et
from benchmarks.common import SUITE, print_table, seconds, verdict
from ensemble_tagger.web.app import create_app
from ensemble_tagger.web.workbench import Workbench

SMALL = 1_000
TEXT_SENTENCES = 500
REPEATS = 9
PATTERNS = [
    "{word}",
    "*{ending}",
    "*{ending}*/NOUN /VERB",
    "/DET /DET /DET {word}",
    "* *",
    '[word=".*{ending}"]',
]


def fill(client: TestClient, corpus: et.Corpus, size: int) -> None:
    """Texts of the suite's sentences, whose twelve languages give a large vocabulary. Half come checked."""
    order = islice(cycle(random.Random(0).sample(range(len(corpus)), len(corpus))), size)
    for number in range(size // TEXT_SENTENCES):
        part, file = corpus[list(islice(order, TEXT_SENTENCES))], io.BytesIO()
        et.write_corpus(et.Corpus(part.words, part.tags), file, "jsonl")
        client.post("/api/files", params={"checked": number % 2}, content=file.getvalue()).raise_for_status()


def measure(client: TestClient, size: int) -> dict[str, float]:
    chance = random.Random(0)

    def get(path: str, **params: object) -> list:
        return client.get(f"/api/{path}", params=params).raise_for_status().json()

    def edit(sentence: dict) -> None:
        """With the three requests by which the page then catches up."""
        change = {"revision": sentence["revision"], "edit": {"action": "tag", "index": 0, "tag": "NOUN"}}
        client.post(f"/api/sentences/{sentence['id']}", json=change).raise_for_status()
        for path in (f"sentences/{sentence['id']}", "project", "sentences"):
            get(path)

    def median(work: Callable[[dict], object]) -> float:
        """Each time follows an edit, so that nothing is answered from what the last request left."""
        times = []
        for _ in range(REPEATS):
            edited, sentence = get("sentences", view="all", offset=chance.randrange(size - 1), limit=2)
            edit(edited)
            times.append(seconds(work, sentence))
        return statistics.median(times)

    def search(pattern: str, sentence: dict) -> None:
        word = next((each["text"] for each in sentence["words"] if each["text"].isalpha()), "a")
        get("sentences", pattern=pattern.format(word=word, ending=word[-2:]))

    times = {"edit": median(edit)}
    for view, length in {"doubtful": size // 2, "checked": size // 2, "all": size}.items():
        times[f"last page of `{view}`"] = median(lambda _: get("sentences", view=view, offset=length - 60))  # noqa: B023
    for pattern in PATTERNS:
        name = pattern.format(word="word", ending="ing")
        times[f"search `{name}`"] = median(lambda sentence: search(pattern, sentence))  # noqa: B023
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=100_000)
    large = parser.parse_args().sentences
    trains = [et.load_dataset(name).train for name in SUITE]
    corpus = et.Corpus(
        [row for each in trains for row in each.words], [row for each in trains for row in each.tags]
    )
    times, starts = [], []
    with tempfile.TemporaryDirectory() as folder:
        et.make_tagger("fast").fit(et.load_dataset("wo_wtb").train).save(model := Path(folder, "model.etm"))
        for size in (SMALL, large):
            bench = Workbench(Path(folder, f"{size}.sqlite"), model)
            with TestClient(create_app(bench), base_url="http://localhost") as client:
                fill(client, corpus, size)
                starts.append(seconds(bench.index.update))
                times.append(measure(client, size))
                words = client.get("/api/project").json()["progress"]["words"]
    rows = [(name, small, times[1][name]) for name, small in times[0].items()]
    print_table(
        ["milliseconds", f"{SMALL:,} sentences", f"{large:,} sentences", "at most 3x, or 200"],
        [[name, f"{1000 * a:.0f}", f"{1000 * b:.0f}", verdict(b <= 3 * a or b < 0.2)] for name, a, b in rows],
    )
    print(f"\nAfter the server starts, searches wait {starts[1]:.1f} s for the index of {words:,} words.")


if __name__ == "__main__":
    main()
