"""The Compare page in a browser, on a desktop and on a phone."""

import mimetypes
import threading
from contextlib import ExitStack

import pytest

import ensemble_tagger as et

LONG = "The old man and the young children quietly water the green plants in our small garden every morning."
NAMES = ["hidden markov model, first order", "hidden markov model, third order", "cautious rules"]
MEMBERS = [{"type": "hmm", "order": 2}, "hmm", {"type": "rules", "abstain": True}]
CHOSEN = "[aria-current=true] .form"


@pytest.fixture(scope="module")
def models(root, language_folder, sample_train, layered_model, tmp_path_factory):
    folder, sample, language = (
        tmp_path_factory.mktemp("models"),
        root / "configs" / "sample",
        language_folder(),
    )
    (language / "grammar.cfg").write_text("S -> 'PRON' 'VERB' 'PUNCT' | 'DET' 'VERB' 'PUNCT'")
    vote = et.VotingTagger(list(zip(NAMES, MEMBERS, strict=True)), folds=2)
    trees = et.read_corpus(sample / "trees.conllu")
    trees.relations[:] = [[f"{name}:subtype" for name in row] for row in trees.relations]
    words, paper, city = [["New", "York", "Times"]] * 4, ["B-ORG", "I-ORG", "I-ORG"], ["B-LOC", "I-LOC", "O"]
    et.make_tagger("hmm").fit(words, [city] * 4).save(folder / "city.etm")
    rivals = ["hmm", "fast", ("city", et.load(folder / "city.etm"))]
    fitted = {
        "layered": et.load(layered_model),
        "names": et.VotingTagger(rivals, folds=2).fit([*words, ["Old", "Goa", "!"]], [*[paper] * 4, city]),
        "trees": et.DependencyParser(pos=vote, train_on="gold").fit(trees),
        "grammar": et.make_tagger("hmm", language=language).fit(
            [["the", "dog", "."]] * 3 + [["the", "dog", "."]] * 2,
            [["DET", "NOUN", "PUNCT"]] * 3 + [["DET", "VERB", "PUNCT"]] * 2,
        ),
        "cautious": et.make_tagger(MEMBERS[2]).fit(sample_train),
    }
    for name, model in fitted.items():
        model.save(folder / f"{name}.etm")
    return folder


@pytest.fixture(scope="module")
def address(needs, models):
    """`address(model)` serves a model from a thread, which starts sooner than a process."""
    uvicorn = needs("uvicorn")
    from ensemble_tagger.web.app import create_app
    from ensemble_tagger.web.workbench import Workbench

    def start(name):
        app = create_app(Workbench(models / f"{name}.sqlite", models / f"{name}.etm"))
        config = uvicorn.Config(app, port=0, log_config=None)
        server, socket = uvicorn.Server(config), config.bind_socket()
        socket.listen()
        thread = threading.Thread(target=server.run, args=[[socket]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{socket.getsockname()[1]}"

    started = {}
    with ExitStack() as stack:
        yield lambda name: started.get(name) or started.setdefault(name, start(name))


@pytest.fixture
def expect(needs):
    return needs("playwright.sync_api").expect


@pytest.fixture(params=[(1280, 720), (390, 664)], ids=["desktop", "phone"])
def compare(request, browser, address, layout):
    """`compare(model, text)` opens the page. It must raise no script error, and fit its window."""
    faults = []

    def open_page(model, text):
        page.goto(address(model))
        page.fill("#text", text)
        page.wait_for_selector(".sentence")
        return page

    with browser.new_context(viewport=dict(zip(["width", "height"], request.param, strict=True))) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        yield open_page
        assert layout(page, "fitsWidth")
    assert faults == []


def test_no_text_overlaps_in_a_long_tree_and_members_stay_distinct(compare, layout, expect):
    page = compare("trees", f"{LONG} یہ کتاب بہت اچھی ہے اور میں اسے روز پڑھتا ہوں۔")
    expect(page.locator(".sentence").first.locator(".arcs .word")).to_have_count(19)
    assert layout(page, "overlaps", "main") == []
    for tree in page.locator(".arcs").all():
        middles = tree.locator(".word").evaluate_all("all => all.map(w => w.offsetLeft + w.offsetWidth / 2)")
        ends = tree.locator(".arc").evaluate_all(
            "all => all.flatMap(a => [a.offsetLeft, a.offsetLeft + a.offsetWidth])"
        )
        assert max(min(abs(end - middle) for middle in middles) for end in ends) < 5
    expect(page.locator("#members li")).to_have_text(NAMES)
    labels = page.locator(".labels .column").first.locator("bdi").all_inner_texts()[-3:]
    assert [label[:2] for label in labels] == ["1.", "2.", "3."]

    page.locator("button.column", has_text="morning").click()
    page.locator(".arcs").first.evaluate("tree => tree.scrollIntoView({block: 'end'})")
    page.evaluate("scrollBy(0, 5)")
    assert page.locator(".arcs .chosen").inner_text() == "morning"
    assert layout(page, "inView", ".arcs .chosen")


def test_a_word_and_its_explanation_are_both_in_view_until_the_text_changes(compare, layout, expect):
    page = compare("trees", f"{LONG} " * 6)
    page.keyboard.press("Tab")
    for key, word in [("ArrowDown", "The"), ("ArrowDown", "The"), ("ArrowLeft", "."), ("ArrowUp", "The")]:
        page.keyboard.press(key)
        expect(page.locator("#explanation h2 .form")).to_have_text(word)
        assert layout(page, "inView", CHOSEN) and layout(page, "inView", "#explanation h2 .form")
    page.locator("button.column", has_text="garden").last.click()
    expect(page.locator("#explanation")).to_contain_text(NAMES[1])
    assert layout(page, "inView", CHOSEN) and layout(page, "inView", "#explanation h2 .form")
    assert layout(page, "overlaps", "#explanation") == []

    page.evaluate("text.value = 'We sing.'; text.dispatchEvent(new Event('input'))")
    expect(page.locator("#sentences .form")).to_have_count(3)
    assert "garden" not in page.locator("main").inner_text()


def test_too_long_a_text_is_refused_in_plain_words_and_leaves_no_old_tags(compare, layout, expect):
    page = compare("cautious", "We sing.")
    page.fill("#text", "word " * 4001)
    expect(page.locator("#problem")).to_contain_text(
        "has 20,005 characters, and Compare shows at most 20,000"
    )
    assert layout(page, "inView", "#problem")
    assert page.locator(".sentence").count() == 0
    page.fill("#text", "We sing.")
    expect(page.locator("#problem")).to_be_hidden()


def test_a_tree_says_which_tags_it_changed(compare, layout, expect):
    page = compare("grammar", "the dog.")
    expect(page.locator("#sentences .tag")).to_have_text(["DET", "NOUN", "PUNCT"])
    expect(page.locator(".retagged")).to_have_text("VERBdog")
    expect(page.locator(".syntax > p")).to_contain_text("reads dog as VERB, not NOUN.")
    assert layout(page, "overlaps", "main") == []


def test_abstentions_and_rules_that_count_against_a_tag_are_put_in_words(compare, expect):
    page = compare("cautious", "Zorblax read the book.")
    page.locator("button.column", has_text="Zorblax").click()
    expect(page.locator("#explanation")).to_contain_text("The tagger abstained")
    expect(page.locator("#explanation")).not_to_contain_text("Likeliest tags")
    expect(page.locator("#abstains")).to_be_visible()
    page.locator("button.column", has_text="book").click()
    expect(page.locator("#explanation")).to_contain_text("Counts against VERB")


def test_the_pages_files_keep_their_types_whatever_the_registry_says(client, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("compare.js")[0] == "text/plain"
    for name, kind in [
        ("compare.js", "javascript"),
        ("compare.css", "text/css"),
        ("icon.svg", "image/svg+xml"),
    ]:
        assert client.get(f"/static/{name}").headers["content-type"].endswith(kind)


def test_every_layer_is_shown(compare, layout, expect):
    page = compare("layered", f"They water the plants. {LONG}")
    card = page.locator(".sentence").first
    labels = ["", "upos", "confidence", "Case", "Number", "lemma"]
    expect(card.locator(".labels .column").first.locator("bdi")).to_have_text(labels)
    expect(card.locator("button", has_text="plants").locator(".value")).to_have_text(["Nom", "Plur", "plant"])
    expect(card.locator("figcaption")).to_have_text(["ner", "dependencies"])
    expect(card.locator(".chunks > .phrase > .name")).to_have_text(["WHO", "THING"])
    expect(page.locator("#summary")).to_contain_text("ner: 1 WHO, ")
    assert layout(page, "overlaps", "main") == []
    card.locator("button", has_text="plants").click()
    expect(page.locator("#explanation")).to_contain_text("NumberPlur")
    assert layout(page, "inView", CHOSEN)


def test_members_that_find_other_entities_are_drawn_apart(compare, layout, expect):
    page = compare("names", "New York Times")
    expect(page.locator("figcaption")).to_have_text(["tag", "tag, according to city"])
    expect(page.locator(".chunks > .phrase")).to_have_text(["ORGNewYorkTimes", "LOCNewYork"])
    assert layout(page, "overlaps", "main") == []


def test_an_english_name_reads_forwards_in_urdu(compare):
    page = compare("cautious", "New York اچھا شہر ہے")
    new, york, urdu = (page.locator("#sentences .form").nth(at).bounding_box() for at in range(3))
    assert urdu["x"] < new["x"] < york["x"]
