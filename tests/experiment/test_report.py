import csv
import random
import re
import shutil

import pytest

import ensemble_tagger as et
from ensemble_tagger.analysis.comparison import Comparison
from ensemble_tagger.experiment.report.wording import verdict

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


def comparison(**wrong):
    """Taggers that each get so many of 200 one-word sentences wrong."""
    gold = [["A"]] * 200
    return Comparison({name: et.Evaluation(gold, gold, [["B"]] * n + gold[n:]) for name, n in wrong.items()})


@pytest.mark.parametrize(
    ("wrong", "sentence"),
    [
        ({"a": 2}, r"“a” scores 99.00% accuracy; no other tagger was compared with it\."),
        ({"a": 2, "b": 2}, r"“a” and “b” tie at 99.00% accuracy\."),
        (
            {"a": 2, "b": 4, "c": 50},
            r"“a” leads with 99.00% accuracy, 1.00 points ahead of “b” \(not sig[^“]*",
        ),
        (
            {"a": 20, "b": 4, "c": 5},
            r"“b” leads .* of “c” \(not significant, p = 1.000\), and 8.* “a” \(significant, p < 0.001\)\.",
        ),
    ],
)
def test_the_verdict_says_who_leads_and_whether_that_is_significant(wrong, sentence):
    assert re.fullmatch(sentence, verdict(comparison(**wrong)))


@pytest.fixture(scope="module")
def large_report(tmp_path_factory):
    """200 long tags, and a first tagger that loses because it leaves new words untagged."""
    folder, draw = tmp_path_factory.mktemp("large"), random.Random(0).randrange
    for name, stems in [("train", 2), ("test", 3)]:
        numbers = [[draw(200) for _ in range(10)] for _ in range(150)]
        words = [[f"{'abc'[draw(stems)]}word{n - n % 7 // 6:03}" for n in row] for row in numbers]
        tags = [[f"NOUN+Case=Nom|Gender=Fem|Class={n}|Number=Sing" for n in row] for row in numbers]
        et.write_corpus(et.Corpus(words, tags), folder / f"{name}.jsonl")
    (folder / "run.yaml").write_text(
        "data: {train: train.jsonl, test: test.jsonl}\n"
        "tagger: {type: rules, name: cautious, abstain: true}\n"
        "compare: [{type: rules, name: bold}]\n"
    )
    et.run(folder / "run.yaml", folder / "out")
    return folder / "out" / "report.html"


@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_credits_the_leader_and_is_readable_with_200_tags(large_report, browser, layout, width):
    page = browser.new_page(viewport={"width": width, "height": 720})
    page.goto(large_report.as_uri())
    assert page.locator(".verdict").inner_text().startswith("“bold” leads")
    assert layout(page, "inView", ".verdict")
    names = page.locator(".comparison td:first-child")
    weights = names.evaluate_all("cells => cells.map(c => [c.innerText, getComputedStyle(c).fontWeight])")
    assert weights == [["cautious", "400"], ["bold", "600"]]
    for part in ["h3:has(+ .tiles)", ".per_tag-figure h3", ".confusion-figure h3", ".errors h3"]:
        assert "for cautious" in page.locator(part).inner_text()
    assert "80% confidence" in page.locator(".tile", has_text="ECE").inner_text()

    assert layout(page, "fitsWidth")
    assert layout(page, "overlaps", "header, .verdict, .tiles, .comparison, .confusion-figure, .errors") == []
    assert min(page.locator(".errors p").evaluate_all("lines => lines.map(p => p.offsetWidth)")) > 330
    assert page.locator(".heat td").first.evaluate("cell => getComputedStyle(cell).fontSize") == "12px"
    row, column = ".heat tr:nth-child(25) th", ".heat thead th:nth-child(26)"
    cell = ".heat tr:nth-child(25) td:nth-child(26)"
    page.locator(".heat").evaluate("heat => heat.scrollIntoView()")
    page.locator(cell).evaluate("cell => cell.scrollIntoView({block: 'nearest', inline: 'nearest'})")
    assert all(layout(page, "inView", part) for part in (row, column, cell))


def test_each_layer_is_scored_and_spans_by_type(layered_corpus, browser, layout, tmp_path):
    et.write_corpus(layered_corpus[2:], tmp_path / "train.jsonl")
    et.write_corpus(layered_corpus[:2], tmp_path / "test.jsonl")
    (tmp_path / "run.yaml").write_text(
        "data: {train: train.jsonl, test: test.jsonl}\n"
        "tagger: {type: pipeline, name: quick, steps: [upos, lemma, ner], tagger: fast}\n"
        "compare: [hmm]\n"
    )
    scores = et.run(tmp_path / "run.yaml", tmp_path / "out").results["test"].main.by_layer()
    page = browser.new_page(viewport={"width": 390, "height": 720})
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert "accuracy on upos" in page.locator(".verdict").inner_text()
    for table in (".layers", ".layers_compared"):
        assert f"ner\tf1\t{100 * scores['ner']['f1']:.2f}" in page.locator(table).inner_text()
    assert "THING" in page.locator(".card", has_text="Scores by type (ner) for quick").inner_text()
    assert layout(page, "fitsWidth")
