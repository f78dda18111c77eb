import csv
import random
import re
import shutil

import pytest

import ensemble_tagger as et

SCRIPT = "<script>document.title='run'</script>"
WORDS = {
    "اسم": ["کتاب", "گھر", "پانی"],
    "$x^$": [SCRIPT, "شہر"],
    "=1+1": ["ہے", "تھا"],
    "<b>": [r"\input{x}"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run on text that would do harm in a page, a spreadsheet or LaTeX, if it were taken for code."""
    folder, choose = tmp_path_factory.mktemp("report"), random.Random(0).choice
    for name in ("train", "test"):
        tags = [[choose(list(WORDS)) for _ in range(12)] for _ in range(20)]
        words = [[choose(WORDS[choose([tag, tag, *WORDS])]) for tag in sentence] for sentence in tags]
        et.write_corpus(et.Corpus(words, tags), folder / f"{name}.jsonl")
    (folder / "run.yaml").write_text(
        "data: {train: train.jsonl, test: {'../<i>': test.jsonl}}\n"
        "tagger: {type: voting, members: [hmm, {type: brill, name: <u>, algorithm: indexed, min_score: 1}]}"
    )
    et.run(folder / "run.yaml", folder / "out")
    return folder / "out"


def test_the_page_stands_alone_and_users_text_stays_text(folder, browser, tmp_path):
    alone = shutil.copy(folder / "report.html", tmp_path / "report.html")
    page = browser.new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert page.locator("script, b, i, u").count() == 0
    assert SCRIPT in page.locator(".errors").inner_text()
    assert page.locator(".errors p[dir=rtl]").count() > 0
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).map(image => image.alt)")
    assert drawn == ["Taggers compared", "Learning curve", "F1 by tag", "Confusion"]
    text = page.locator("body").inner_text()
    for part in ["voting/<u>", "Paired tests", "Leaving out", "change ", "sha256", "seed: 0", "numpy"]:
        assert part in text
    with page.expect_download() as download:
        page.locator(".per_tag").get_by_text("CSV").click()
    assert download.value.path().read_bytes() == next(folder.glob("tables/*/per_tag.csv")).read_bytes()


def test_exports_keep_users_text_as_text(folder):
    [tables] = (folder / "tables").iterdir()
    with (tables / "per_tag.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["tag"] for row in csv.DictReader(file)} == {"اسم", "$x^$", "'=1+1", "<b>"}
    latex = (tables / "errors.tex").read_text(encoding="utf-8")
    assert r"\textbackslash{}input\{x\}" in latex
    assert r"\input" not in latex
    figure = next(folder.glob("figures/*/confusion.svg")).read_text(encoding="utf-8")
    assert all(f">{label}</text>" in figure for label in ["اسم", "$x^$", "&lt;b&gt;"])


def test_a_heat_map_of_200_tags_names_the_most_confused_and_counts_every_error():
    from ensemble_tagger.experiment.report.charts import confusion_chart

    gold = [f"T{number}" for number in range(200)] + ["T150"] * 9
    predicted = [*gold[1:200], "T0"] + ["T170"] * 9
    labels = re.findall(">([^<>]+)</text>", confusion_chart(et.Evaluation([gold], [gold], [predicted])))
    tags = {label for label in labels if label.startswith("T")}
    assert len(tags) == 30
    assert {"T150", "T170"} < tags
    assert sum(int(label) for label in labels if label.isdigit()) == 209
