"""The pages, in Chromium, against the real command."""

import re
from urllib.parse import urlsplit

import pytest

import ensemble_tagger as et

TEXT = "The children read a book. Zorblax glimmered wanly, ice cream melted."
MARKUP = "<img/src=x/onerror=alert(1)>"


@pytest.fixture
def expect(needs):
    return needs("playwright.sync_api").expect


@pytest.fixture
def new_tab(browser):
    """Tabs in which a script error, an alert, or anything that the page's policy blocks fails the test."""
    faults = []

    def open_tab(address):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda entry: "Security Policy" in entry.text and faults.append(entry.text))
        page.goto(address)
        return page

    with browser.new_context() as context:
        yield open_tab
    assert faults == []


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")


def press(page, *keys):
    """Without waiting between keys, as a quick typist would."""
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def submit(page, dialog, **fields):
    page.locator(f".toolbar [data-dialog={dialog}]").click()
    settle(page)
    for name, value in fields.items():
        page.locator(f"#{dialog} [name={name}]").fill(value)
    page.locator(f"#{dialog} .primary").click()
    settle(page)


def words(page):
    return page.locator("#words .form").all_text_contents()


def human_tags(page):
    return page.locator("#words .tag.human").all_text_contents()


def test_compare(serve, new_tab, expect, sample_model, sample_tagger):
    page = new_tab(serve(sample_model)[1])
    page.fill("#text", TEXT)
    tokens = [token for sentence in sample_tagger.tag_text(TEXT) for token in sentence]
    expect(page.locator("#sentences .tag")).to_have_text([token.tag for token in tokens])
    expect(page.locator("#sentences .unknown")).to_have_text(
        [token.text for token in tokens if token.unknown]
    )
    explained = [word for sentence in et.explain(sample_tagger, TEXT) for word in sentence]
    dissent = [
        vote.tag for word in explained for vote in word.votes.values() if vote.tag not in (word.tag, None)
    ]
    assert dissent
    expect(page.locator("#sentences .differs")).to_have_text(dissent)

    for key in ("Tab", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#explanation h2 .form")).to_have_text("glimmered")
    for member in sample_tagger.members_:
        expect(page.locator("#explanation")).to_contain_text(member)

    page.fill("#text", f"{MARKUP} =1+1")
    expect(page.locator("#sentences")).to_contain_text("alert")
    assert "".join(page.locator("#sentences .form").all_text_contents()) == f"{MARKUP}=1+1"

    page.fill("#text", "Ali نے کتاب پڑھی")
    expect(page.locator("#sentences .form")).to_have_count(4)
    lefts = [form.bounding_box()["x"] for form in page.locator("#sentences .form").all()]
    assert lefts == sorted(lefts, reverse=True)


def test_correct_kill_restart_retrain_and_export(serve, new_tab, expect, small_model, root, tmp_path):
    original = small_model.read_bytes()
    server, address = serve(small_model, "--corpus", root / "configs" / "sample" / "train.txt")
    page = new_tab(f"{address}review")
    submit(page, "add-text", text=TEXT)
    assert words(page)[0] == "Zorblax"

    press(page, "Home", *"prop", "Enter", *"VERB", "Enter", *"adv", "Space", "ArrowRight", "Alt+m")
    press(page, *"snack", "Enter")
    expect(page.locator("#message")).to_contain_text("There is no tag snack")
    press(page, *"FOOD", "Shift+Enter", "x", "Enter", "Control+z")
    assert words(page) == ["Zorblax", "glimmered", "wanly", ",", "ice cream", "melted", "."]
    assert human_tags(page) == ["PROPN", "VERB", "ADV", "FOOD"]

    server.kill()
    server.wait()
    press(page, "x", "Enter")
    expect(page.locator("#message")).to_contain_text("does not answer")
    serve(port=urlsplit(address).port)
    page.reload()
    expect(page.locator("#words .tag.human")).to_have_text(["PROPN", "VERB", "ADV", "FOOD"])
    tags = page.locator("#words .tag").all_text_contents()
    press(page, "Enter")
    assert words(page)[0] == "The"
    expect(page.locator("#counts")).to_have_text("1 of 2 sentences checked")

    submit(page, "retrain")
    expect(page.locator("#model")).to_have_text("Model: review-1.etm", timeout=180_000)
    assert {"FOOD", "SCONJ"} <= set(et.load(tmp_path / "review-1.etm").classes_)
    assert small_model.read_bytes() == original

    with page.expect_download() as download:
        submit(page, "export")
    assert download.value.suggested_filename == "corpus-checked.conllu"
    assert et.read_corpus(download.value.path()).tags == [tags]


def test_two_tabs_with_no_model(serve, new_tab, expect):
    address = serve("--tags", f"N V {MARKUP}")[1]
    page = new_tab(address)
    page.locator("#empty button").click()
    file = {"name": "urdu.txt", "mimeType": "text/plain", "buffer": "وہ گھر گیا x".encode("utf-16")}
    page.set_input_files("#add-text [name=file]", file)
    page.locator("#add-text .primary").click()
    expect(page.locator("#words")).to_have_attribute("dir", "rtl")
    expect(page.locator(".choice")).to_have_text(["1N", "2V", f"3{MARKUP}"])

    press(page, "End", "Alt+s")
    page.fill("#split-word input", "<script> =1+1")
    page.keyboard.press("Enter")
    expect(page.locator("#words .form")).to_have_text(["وہ", "گھر", "گیا", "<script>", "=1+1"])
    press(page, "Home", "ArrowLeft", "ArrowLeft", "Alt+n")
    assert words(page) == ["وہ", "گھر"]
    press(page, "Alt+j", "Enter")
    expect(page.locator("#message")).to_have_text("Every word needs a tag first")

    other = new_tab(address)
    settle(other)
    press(page, "3", "1")
    press(other, "2")
    expect(other.locator("#message")).to_have_text(re.compile("changed elsewhere"))
    assert human_tags(other) == [MARKUP, "N"]
    press(other, "End", "2", "Control+z", "Control+z")
    expect(other.locator("#message")).to_have_text("There is nothing to undo")
    assert human_tags(other) == human_tags(page) == [MARKUP, "N"]
    assert page.locator("main img, main script").count() == 0


@pytest.mark.parametrize(
    ("kind", "corpus", "labels", "expected"),
    [
        ("chunker", "chunks.txt", ".chunks > .phrase > .name", ["NP", "VP", "NP"]),
        ("parser", "trees.conllu", ".arc .name", ["root", "punct", "obj", "det", "nsubj"]),
    ],
)
def test_compare_draws_syntax(kind, corpus, labels, expected, serve, new_tab, expect, root, tmp_path):
    sample, folder = root / "configs" / "sample", tmp_path / "language"
    folder.mkdir()
    (folder / "language.yaml").write_text("code: xx\nname: Test\n")
    (folder / "grammar.cfg").write_bytes((sample / "grammar.cfg").read_bytes())
    model = et.make_tagger(kind, pos="hmm", language=folder).fit(et.read_corpus(sample / corpus))
    model.save(tmp_path / "model.etm")
    page = new_tab(serve(tmp_path / "model.etm")[1])
    page.fill("#text", f"They water the plants. The the {MARKUP}.")
    fitting, rejected = (page.locator(".sentence").nth(at) for at in (0, 1))
    expect(fitting.locator(labels)).to_have_text(expected)
    expect(fitting.locator(".syntax > div > .phrase > .name")).to_have_text("S")
    expect(rejected.locator(".syntax p")).to_contain_text("Word 2, 'the' (DET), does not fit")
