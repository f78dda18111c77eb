import json

import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_a_new_folder_works_and_is_never_overwritten(tmp_path):
    assert run("languages", "new", "no", "--out", tmp_path / "new").exit_code == 0
    assert et.RuleTagger(language=tmp_path / "new").predict([["a", "12", "."]]) == [["NOUN", "NUM", "PUNCT"]]
    (tmp_path / "new" / "lexicon.txt").write_text("a DET")
    again = run("languages", "new", "no", "--out", tmp_path / "new")
    assert (again.exit_code, (tmp_path / "new" / "lexicon.txt").read_text()) == (2, "a DET")
    assert run("languages", "new", "../up", "--out", tmp_path / "other").exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


@pytest.mark.parametrize(("name", "least"), [("hu_szeged", 0.8), ("as_aspos", 0.7)])
def test_a_seeded_folder_tags_unseen_text_with_its_words_and_suffixes(corpora, tmp_path, name, least):
    corpus = et.load_dataset(name).train
    et.write_corpus(corpus[:800], tmp_path / "seed.tsv")
    assert (
        run("languages", "new", "xx", "-o", tmp_path / "xx", "--corpus", tmp_path / "seed.tsv").exit_code == 0
    )
    (tmp_path / "xx" / "rare-words.txt").rename(tmp_path / "xx" / "lexicon-rare.txt")
    with_suffixes = et.RuleTagger(language=tmp_path / "xx").score(corpus[800:900])
    (tmp_path / "xx" / "affixes.txt").unlink()
    assert with_suffixes > max(least, et.RuleTagger(language=tmp_path / "xx").score(corpus[800:900]))


def test_a_seeded_folder_neither_misleads_training_nor_flatters_cross_validation(corpora, tmp_path):
    dataset = et.load_dataset("as_aspos")
    train, test = dataset.train[:400], dataset.dev[:300]
    et.write_corpus(train, tmp_path / "seed.tsv")
    run("languages", "new", "xx", "-o", tmp_path / "xx", "--corpus", tmp_path / "seed.tsv")
    plain, seeded = (et.make_tagger("fast", language=language) for language in (None, tmp_path / "xx"))
    claimed = et.cross_validate({"plain": plain, "seeded": seeded}, train, folds=3)
    assert claimed["seeded"].score < claimed["plain"].score + 0.02
    assert seeded.fit(train).score(test) > plain.fit(train).score(test) - 0.01


def test_a_seeded_folders_examples_use_its_tags(tmp_path):
    (tmp_path / "seed.txt").write_text("ghar/N_NN gaya/V_VM")
    run("languages", "new", "xx", "-o", tmp_path / "xx", "--corpus", tmp_path / "seed.txt")
    for file in (tmp_path / "xx").glob("*.txt"):
        file.write_text(file.read_text().replace("#   ", ""))
    assert len(et.load_language(tmp_path / "xx").rules) == 3


def test_seeding_refuses_a_tag_with_a_space(tmp_path):
    (tmp_path / "seed.csv").write_text("word,tag\nDelhi,proper noun\nsleeps,verb\n")
    refused = run("languages", "new", "xx", "-o", tmp_path / "xx", "--corpus", tmp_path / "seed.csv")
    assert (refused.exit_code, (tmp_path / "xx").exists()) == (2, False)
    assert "hold no spaces" in refused.output


def test_seeding_copes_with_odd_words_and_tags(tmp_path):
    pairs = [
        ("#", "*"),
        ('"', "''"),
        (":", ":"),
        ("a b", "null"),
        ("to:", "."),
        ("join", "-LRB-"),
        ("7", "1"),
    ]
    (tmp_path / "odd.tsv").write_text("".join(f"{word}\t{tag}\n" for word, tag in [("x", "N"), *pairs]))
    made = run("languages", "new", "xx", "-o", tmp_path / "xx", "--corpus", tmp_path / "odd.tsv")
    assert made.exit_code == 0, made.output
    (tmp_path / "xx" / "rare-words.txt").rename(tmp_path / "xx" / "lexicon-rare.txt")
    assert et.RuleTagger(language=tmp_path / "xx").tag([word for word, _ in pairs]) == pairs


@pytest.fixture(scope="module")
def model(language_folder, sample_train, tmp_path_factory):
    folder = language_folder(
        "guess: [NOUN]", lexicon="book NOUN VERB", rules="select VERB if word[-1] is they"
    )
    members = ["rules", {"type": "brill", "algorithm": "indexed", "min_score": 2}, "hmm"]
    path = tmp_path_factory.mktemp("model") / "vote.etm"
    et.make_tagger({"type": "voting", "members": members}, language=folder).fit(sample_train).save(path)
    return path


@pytest.mark.parametrize("member", ["rules", "brill"])
def test_printed_rules_load_back_and_can_be_edited(model, sample_train, sample_test, tmp_path, member):
    original, file = et.load(model).members_[member], tmp_path / "rules.txt"
    file.write_text(run("rules", model, "--member", member).stdout, encoding="utf-8")
    again = type(original)(rules=file, language=original.inventory.language)
    assert again.fit(sample_train).rules_ == original.rules_ != []
    assert again.predict(sample_test.words) == original.predict(sample_test.words)
    file.write_text("change * to INTJ if word is the")
    assert again.fit(sample_train).predict([["The"]]) == [["INTJ"]]


def test_explain_shows_analyses_rules_votes_and_the_result(model):
    [words] = json.loads(run("explain", model, "They book a room.", "--json").stdout)
    assert [word["tag"] for word in words] == et.load(model).predict([[word["word"] for word in words]])[0]
    assert words[1]["analyses"] == ["book: NOUN, lemma book (lexicon)", "book: VERB, lemma book (lexicon)"]
    assert words[1]["rules"]["rules"][0] == "select VERB if word[-1] is they"
    assert list(words[1]["votes"]) == ["rules", "brill", "hmm"]
    shown = run("explain", model, "They book \x1b[2J [red]").stdout
    assert "rules: select VERB if word[-1] is they" in shown
    assert "\x1b" not in shown


def test_asking_for_rules_that_are_not_there_is_a_mistake(model, sample_train, tmp_path):
    et.HMMTagger().fit(sample_train).save(tmp_path / "hmm.etm")
    for arguments in [tmp_path / "hmm.etm"], [model, "--member", "hmm"], [tmp_path], [tmp_path / "none"]:
        assert run("rules", *arguments).exit_code == 2
