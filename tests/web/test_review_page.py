"""The Review page over weeks of work: texts, finding, the concordance, layers, and what is in view."""

import itertools
import zipfile

import pytest

import ensemble_tagger as et
from tests.web.tab import DESKTOP, LAPTOP, PHONE

WORDS = [
    "We They Farmers Children Zorblax",
    "book read water like glimmer",
    "rooms books plants trains tours",
]
MANY = " ".join(f"{a} {b} the {c}." for a, b, c in itertools.product(*map(str.split, WORDS)))  # 125 sentences
CONLLU = """\
# sent_id = s1
1	Anna	Anna	PROPN	_	_	3	nsubj	_	NER=B-PER
2	Rao	Rao	PROPN	_	_	1	flat	_	NER=I-PER
3	visits	visit	VERB	_	Number=Sing|Person=3	0	root	_	NER=O
4	New	New	PROPN	_	_	3	obj	_	NER=O
5	Delhi	Delhi	PROPN	_	_	4	flat	_	NER=B-LOC
6	schools	schools	NOUN	_	Number=Plur	3	obj	_	NER=O

"""
CURRENT = ".word[aria-selected=true]"

everywhere = pytest.mark.parametrize(
    ("engine", "size"), list(itertools.product(["chromium", "firefox"], [DESKTOP, PHONE]))
)
at_both_widths = pytest.mark.parametrize("size", [DESKTOP, PHONE])


@pytest.fixture
def size():
    return DESKTOP


@pytest.fixture
def tab(visit, host, small_model, root, size):
    corpus = {"source": [str(root / "configs" / "sample" / "train.txt")]}
    return visit(host(small_model, corpus=corpus), size)


@pytest.fixture
def full(tab):
    tab.submit("add-text", text=MANY, title="Many")
    return tab


def search(tab, pattern):
    tab.press("Alt+k", *pattern, "Enter")


def finish_job(tab):
    tab.wait("!document.querySelector('#training').textContent.endsWith('…')", seconds=300)
    tab.settle()


@at_both_widths
def test_texts_are_named_listed_removed_and_exported_apart(tab, sample_test, tmp_path):
    et.write_corpus(sample_test[:4], tmp_path / "gold.xlsx")
    tab.submit("add-text", text="We book a room. They sing.", title="<b>Story</b>")
    tab.click(".toolbar [data-dialog=add-text]")
    tab.page.set_input_files("#add-text [name=file]", tmp_path / "gold.xlsx")
    tab.click("#add-text .primary")
    assert tab.message == "Added “gold.xlsx”: 4 sentences, 4 of them checked"

    tab.submit("add-text", text="We book a  room.\nThey sing.")
    assert tab.text("#add-text .error") == "This text is in the project already, as “<b>Story</b>”"
    assert tab.is_legible("duplicate")
    tab.click("#again input")
    tab.click("#add-text .primary")

    tab.click("[data-dialog=texts]")
    progress = [" 0 of 2 sentences", " 4 of 4 sentences", " 0 of 2 sentences"]
    assert tab.texts("#text-list .quiet") == progress
    tab.click("#text-list li:last-child [data-action=remove]")
    assert tab.text("#counts") == "4 of 6 sentences checked" and tab.is_legible("texts")
    tab.click("#text-list [data-action=show]")
    tab.choose("#view", "all")
    assert len(tab.texts("#queue li")) == 2 and tab.text("#only-name") == "<b>Story</b>"

    with tab.page.expect_download() as download:
        tab.submit("export", format="tsv", content="all", texts="apart=true")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.namelist() == ["1-_b_Story__b_.tsv", "2-gold.tsv"]
        assert et.read_corpus(archive.open("2-gold.tsv")) == sample_test[:4]


def test_the_format_of_a_text_can_be_named(tab):
    tab.submit("add-text", text="dogs\tnoun\nbark\tverb\n", format="tsv")
    assert (tab.words, tab.human_tags) == (["dogs", "bark"], ["noun", "verb"])


@everywhere
def test_the_list_is_paged_and_searched_and_keeps_its_place(full):
    tab = full
    tab.choose("#view", "all")
    tab.press("PageDown")
    tab.click("#pager [aria-label='Next page']")
    assert len(tab.texts("#queue li")) == 25 and tab.words[:2] == ["Zorblax", "book"]
    tab.press("ArrowUp", "Home", "ArrowRight", "x", "Enter")
    before = (["Children", "glimmer", "the", "tours", "."], "the", ["X"])

    def place():
        assert tab.shows(CURRENT) and tab.shows("#tag")
        return tab.words, tab.word, tab.human_tags

    assert place() == before
    tab.reload()
    assert place() == before and tab.text("#queue [aria-current]").startswith("Children glimmer the tours")

    search(tab, "water|like /DET t*s")
    assert tab.text("#pager span") == "of 1 · 20 sentences" and tab.word == "water"
    assert tab.texts(".match .form") == ["water", "the", "trains"] and tab.is_legible("search")
    tab.reload()
    assert tab.text("#pager span") == "of 1 · 20 sentences"
    search(tab, "a/b/c")
    assert "a/b/c" in tab.message and tab.word == "water"

    tab.page.go_back()
    tab.wait("document.querySelector('#view').value === 'all'")
    assert tab.words == before[0]
    tab.press("ArrowDown")
    assert tab.words[:2] == ["Zorblax", "book"]


def test_the_place_outlasts_another_page_and_an_edit_of_a_checked_sentence(full):
    tab = full
    for _ in range(3):
        tab.press("Enter")
    tab.choose("#view", "checked")
    listed = tab.texts("#queue li")
    tab.press("ArrowDown", "x", "Enter")
    words = tab.words
    assert tab.texts("#queue li") == listed and tab.text("#queue [aria-current]") == listed[1]
    for back in (tab.page.go_back, lambda: tab.page.click("nav >> text=Review")):
        tab.page.click("nav >> text=API")
        back()
        tab.settle()
        assert (tab.words, tab.texts("#queue li")) == (words, listed)


@everywhere
def test_the_chosen_occurrences_are_tagged_in_one_step(full):
    tab = full
    search(tab, "glimmer")
    tab.press("Alt+c")
    assert tab.text("#table-pager span") == "of 1 · 25 occurrences"
    tab.press("Space", "ArrowDown", "Space")
    tab.click(".line:nth-child(5) input")
    assert tab.is_legible("concordance")
    tab.press(*"sym", "Enter")
    assert tab.message == "Gave SYM to 3 occurrences"
    assert [tag == "SYM" for tag in tab.texts(".line .tag")[:6]] == [True, False, True, False, True, False]
    tab.press("Control+z")
    assert tab.message == "Undid the tag SYM for “glimmer” and 2 more" and not tab.texts(".line .human")

    tab.click("[data-command=chooseAll]")
    tab.click(".choice", "VERB")
    tab.press("End")
    tab.reload()
    assert tab.texts(".line .human") == ["VERB"] * 25 and tab.shows(".line[aria-current]")
    tab.press("Enter")
    assert (tab.words[0], tab.word, tab.human_tags) == ("Zorblax", "glimmer", ["VERB"]) and tab.shows(CURRENT)


def test_one_word_of_a_patterns_matches_is_tagged(full):
    tab = full
    tab.fill("#pattern", "the *")
    tab.click("[data-command=concordance]")
    tab.press("PageDown", "PageDown", "ArrowRight", "Control+a", "x", "Enter")
    assert tab.texts(".line .hit:last-child .human") == tab.texts(".line .human") == ["X"] * 25


@at_both_widths
def test_a_slip_among_ones_own_tags_is_shown_and_mended(tab):
    tab.submit("add-text", text="The/DET children/NOUN read/VERB the/ADJ book/NOUN ./PUNCT\n" * 2)
    tab.click("[data-command=suspects]")
    finish_job(tab)
    assert tab.texts(".line .hits") == ["theADJDET?"] * 2 and tab.is_legible("suspects")
    tab.press(*"det", "Enter", "Enter")
    assert (tab.word, tab.human_tags[3]) == ("the", "DET")


@everywhere
def test_every_layer_is_corrected_by_keyboard(visit, host, size):
    tab = visit(host(), size)
    tab.submit("add-text", text=CONLLU)

    def layer(name):
        while tab.text(".layer [aria-pressed=true]") != name:
            at = tab.texts(".layer button")
            is_later = at.index(name) > at.index(tab.text(".layer [aria-pressed=true]"))
            tab.press("Shift+ArrowDown" if is_later else "Shift+ArrowUp")
        assert tab.shows(f"{CURRENT} .active")
        return tab.texts(f"#words [data-layer={name}]")

    layer("lemma")
    tab.press("End", "F2", "Backspace", "Enter")
    assert layer("lemma")[-1] == "school"
    layer("feats")
    tab.press(*"sing", "Enter", *"Case=Acc", "Shift+Enter")
    assert layer("feats")[-1] == "Case=AccNumber=Sing"
    layer("head")
    tab.press("ArrowLeft", *"sch", "Enter")
    assert layer("head") == ["3", "1", "0", "3", "6", "3"]
    layer("ner")
    tab.press("Home")
    assert tab.word == "Anna Rao"
    tab.press("End", "ArrowLeft", "ArrowLeft", "Shift+ArrowRight", *"loc", "Enter")
    assert layer("ner") == ["PER", "…", "O", "LOC", "…", "O"] and tab.is_legible("layers")


@at_both_widths
def test_every_layer_is_corrected_by_mouse_and_exported(visit, host, size):
    tab = visit(host(), size)
    tab.submit("add-text", text=CONLLU)
    for word, layer, *steps in [
        (4, "lemma", "new"),
        (6, "feats", "Number=Plur", "Person=3"),
        (5, "head", "6 schools"),
        (5, "deprel", "obj"),
    ]:
        tab.click(f".word:nth-child({word}) [data-layer={layer}]")
        for choice in steps:
            tab.click(".choice", choice)
    tab.click(".layer button", "ner")
    tab.click(".form", "New")
    tab.click("[data-command=longer]") if size == PHONE else tab.click_with_shift(".form", "Delhi")
    tab.click(".choice", "LOC")
    tab.click(".word:nth-child(3) [data-layer=tag]")
    tab.click("[data-command=clear]")
    with tab.page.expect_download() as download:
        tab.submit("export", content="human")
    assert download.value.path().read_text().splitlines()[5:9] == [
        "3	visits	visit	_	_	Number=Sing|Person=3	0	root	_	NER=O",
        "4	New	new	PROPN	_	_	3	obj	_	NER=B-LOC",
        "5	Delhi	Delhi	PROPN	_	_	6	obj	_	NER=I-LOC",
        "6	schools	schools	NOUN	_	Person=3	3	obj	_	NER=O",
    ]


def test_retraining_disturbs_nothing_draws_the_curve_and_goes_on_from_the_most_doubtful(full, sample_test):
    tab = full
    for part in (sample_test[:20], sample_test[20:]):
        tab.submit("add-text", text="\n".join(" ".join(map("/".join, sentence)) for sentence in part))
        tab.press("PageDown", "ArrowDown")
        words = tab.words
        tab.submit("retrain")
        tab.js("""() => {
          document.querySelector("#queue").scrollTop = 300;
          window.changes = 0;
          const observer = new MutationObserver(() => (changes += training.textContent.endsWith("…")));
          for (const part of [queue, editor]) observer.observe(part, { childList: true, subtree: true });
        }""")
        with tab.page.expect_response("**/api/project*"):
            pass
        tab.settle()
        is_running = tab.text("#training") == "Retraining…"
        assert is_running and tab.js("() => [changes, queue.scrollTop]") == [0, 300]
        finish_job(tab)
        assert "now in use" in tab.text("#training") and tab.words == words
        first = next(
            each for each in tab.texts("#queue li") if each.split()[:2] != words[:2] or words[3] not in each
        )
        tab.press("ArrowDown")
        assert tab.text("#queue [aria-current]") == first and tab.page.input_value("#pager input") == "1"
    assert len(tab.texts("#curve circle")) == 2 and tab.shows("#curve") and tab.is_legible("curve")
    tab.page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    tab.click("[data-dialog=retrain]")
    assert len(tab.texts("#models li")) == 3 and tab.is_legible("models")
    tab.click("#models button")
    finish_job(tab)
    assert tab.text("#model") == "Model: small.etm"


@pytest.mark.parametrize(
    ("engine", "size"),
    [*itertools.product(["chromium", "firefox"], [LAPTOP, PHONE]), ("chromium", (900, 700))],
)
def test_the_current_word_and_the_choices_stay_in_view(tab):
    tab.submit("add-text", text="the children read a very long book and " * 15 + "sleep. " + MANY)
    tab.choose("#view", "all")
    for keys in (
        ["End"],
        ["ArrowLeft"] * 12,
        ["x", "Enter"],
        ["Home"],
        ["ArrowDown"] * 3,
        ["PageUp"],
        ["End"],
    ):
        tab.press(*keys)
        assert tab.shows(CURRENT) and tab.shows(".choice"), keys
    assert tab.is_legible("long")
    tab.click("#queue li:last-child")
    assert tab.shows(CURRENT)


@pytest.mark.parametrize("engine", ["chromium", "firefox"])
def test_keys_work_after_a_click_on_blank_space_or_the_view(full):
    tab = full
    for blank in (".brand", "#counts", "#before", "#view"):
        tab.click(blank)
        if blank == "#view":
            tab.press("Escape")
        tab.press("Home", "ArrowRight", *"adj", "Enter")
        assert tab.human_tags == ["ADJ"] and tab.word == "the", blank
        tab.press("Control+z")


@everywhere
def test_right_to_left_text_reads_as_it_is_written(visit, host, size):
    tab = visit(host(tags=["N"]), size)
    tab.submit("add-text", text="اس نے New York Times (اخبار) کو کل پڑھا")
    edges = dict(zip(tab.words, tab.left_edges("#words .form"), strict=True))
    assert edges["New"] < edges["York"] < edges["Times"] and edges["نے"] < edges["اس"]
    directions = (
        "() => [...document.querySelectorAll('#words .form')].map((each) => getComputedStyle(each).direction)"
    )
    facing = dict(zip(tab.words, tab.js(directions), strict=True))
    assert facing["("] == facing[")"] == "rtl" and tab.is_legible("urdu")
