"""The Review page never loses what a person typed, and never stores as theirs what they did not choose."""

import pytest

from tests.web.tab import Tab

TEXT = "The children read a book. Zorblax glimmered wanly, ice cream melted. Blip zorked."
in_both_browsers = pytest.mark.parametrize("engine", ["chromium", "firefox"])


@pytest.fixture
def address(host, small_model):
    return host(small_model)


@pytest.fixture
def tab(visit, address):
    tab = visit(address)
    tab.submit("add-text", text=TEXT)
    return tab


@in_both_browsers
def test_typing_works_after_a_dialog_is_closed_by_mouse(tab):
    words = tab.words
    closings = [(name, ".cancel") for name in ("add-text", "tagset", "retrain", "export")]
    for dialog, button in [*closings, ("tagset", ".primary")]:
        tab.press("Home")
        tab.click(f".toolbar [data-dialog={dialog}]")
        tab.click(f"#{dialog} h2")
        tab.page.mouse.click(*tab.middle(f"#{dialog} {button}"))
        tab.press(*"noun", "Enter")
        assert (tab.words, tab.human_tags) == (words, ["NOUN"]), dialog
        tab.press("Control+z")


def test_a_tag_that_is_half_typed_or_unknown_confirms_nothing(tab):
    tab.press(*"no")
    tab.click("[data-command=confirm]")
    assert "“no” is still being typed" in tab.message and tab.human_tags == []
    tab.press(*"un", "Enter")
    assert tab.human_tags == ["NOUN"]
    tab.press(*"snack", "Enter")
    tab.press("Enter")
    assert "no tag snack" in tab.message and tab.text("#counts").startswith("0 of 3")


@in_both_browsers
def test_a_double_click_acts_once(tab):
    tab.press("Home")
    tab.click(".choice", "X", click_count=2, delay=40)
    assert tab.human_tags == ["X"]
    tab.click("[data-command=confirm]", click_count=2, delay=40)
    assert tab.text("#counts").startswith("1 of 3") and tab.human_tags == []


def test_enter_confirms_only_the_sentence_that_was_showing(tab):
    held = []
    tab.page.route("**/api/sentences/*", lambda route: held.append(route), times=1)
    for _ in range(3):
        tab.page.keyboard.press("Enter")
    while not held:
        tab.page.wait_for_timeout(10)
    held[0].continue_()
    tab.settle()
    assert tab.text("#counts").startswith("1 of 3")


@pytest.mark.parametrize("engine", ["firefox"])  # Playwright makes every Chromium tab think it has the focus
def test_a_click_in_a_stale_window_overwrites_nothing(tab, visit, address):
    tab.press("Home")
    tab.js("() => addEventListener('focus', () => (window.wasFocused = true))")
    place = tab.middle(".choice", "VERB")
    other = visit(address)
    other.press("Home", *"sym", "Enter")
    tab.page.bring_to_front()
    tab.wait("window.wasFocused")
    tab.settle()
    tab.page.mouse.click(*place)
    tab.settle()
    assert "changed elsewhere" in tab.message and tab.human_tags == ["SYM"]


@pytest.mark.parametrize("page", ["review", "docs"])
def test_a_duplicated_tab_undoes_only_its_own_edits(tab, address, page):
    tab.page.goto(f"{address}/{page}")
    with tab.page.expect_popup() as popup:  # like Duplicate, this copies the tab's storage
        tab.js("() => { open(location.href); }")
    copy = Tab(popup.value, "chromium", None)
    for each in (tab, copy):
        each.page.goto(f"{address}/review") if page == "docs" else each.page.wait_for_load_state()
        each.settle()
    tab.press("Home", "x", "Enter")
    copy.press("Control+z")
    tab.reload()
    assert tab.human_tags == ["X"]
    tab.press("Control+z")
    assert tab.human_tags == []


@in_both_browsers
def test_holding_undo_takes_back_one_step_and_redo_brings_all_back(tab):
    tab.press("Home", "x", "Enter", *"sym", "Enter")
    first, second = tab.words[:2]
    tab.hold("Control", "z")
    assert (tab.human_tags, tab.message) == (["X"], f"Undid the tag SYM for “{second}”")
    tab.press("Control+z", "Control+z")
    assert (tab.texts("#queue li"), tab.message) == ([], "Undid adding “Text 1”")
    tab.press("Control+y", "Control+Shift+Z")
    assert tab.message == f"Redid the tag X for “{first}”"
    tab.click("[data-command=redo]")
    assert tab.human_tags == ["X", "SYM"]


def test_a_digit_does_what_the_page_says(visit, host):
    tab = visit(host(language="kha"))
    tab.submit("add-text", text="Nga la wan hangne.")
    key, tag = tab.text(".choice kbd"), tab.text(".choice bdi")
    assert "1" not in tab.texts(".choice kbd")
    tab.press(key, *"1psg", "Enter")
    assert tab.human_tags == [tag, "1PSG"]


def test_pasted_text_is_added_whatever_became_of_a_file(tab):
    file = {"name": "story.txt", "mimeType": "text/plain", "buffer": b"From a file."}
    for closing, pasted in [(".cancel", ""), (None, "Pasted first."), (".primary", "Pasted second.")]:
        tab.click(".toolbar [data-dialog=add-text]")
        if closing:
            tab.page.set_input_files("#add-text [name=file]", file)
        tab.fill("#add-text [name=text]", pasted)
        tab.click(f"#add-text {closing or '.primary'}")
    tab.choose("#view", "all")
    added = [text.strip() for text in tab.texts("#queue li")[3:]]
    assert added == ["Pasted first.", "From a file.", "Pasted second."]


def test_a_merge_keeps_a_sentence_checked_or_says_that_it_does_not(tab):
    tab.choose("#view", "all")
    tab.press("Home", "x", "Enter", "x", "Enter", "Enter", "ArrowUp", "Home", "Alt+m")
    assert tab.text("#counts").startswith("1 of 3") and tab.message == ""
    tab.press("Alt+m")
    assert tab.text("#counts").startswith("0 of 3") and "no longer checked" in tab.message
