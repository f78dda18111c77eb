import pytest

import ensemble_tagger as et


@pytest.mark.parametrize("order", [1, -1])
def test_a_tie_names_the_member_that_broke_it(sample_train, sample_test, order):
    members = [("weak", {"type": "hmm", "order": 2}), ("strong", "fast")][::order]
    vote = et.VotingTagger(members, folds=2).fit(sample_train)
    words = [word for sentence in et.explain(vote, sample_test.words[:20]) for word in sentence]
    ties = [word for word in words if word.votes["weak"].tag != word.votes["strong"].tag]
    assert ties and ties == [word for word in words if word.notes]
    for word in ties:
        [winner] = (name for name, vote in word.votes.items() if vote.tag == word.tag)
        assert f"tied. {word.tag} won because {winner} chose it" in word.notes[0]


def test_a_member_that_abstains_is_named(sample_train):
    vote = et.VotingTagger(["hmm", {"type": "rules", "abstain": True}], folds=2).fit(sample_train)
    [[known, unknown]] = et.explain(vote, [["the", "zorblax"]])
    assert (known.notes, unknown.notes) == ([], ["rules abstained, giving no tag."])


@pytest.mark.parametrize(
    ("rule", "effect"),
    [
        ("prefer NOUN by 0.368", "counts against NOUN, making it 0.368 times as likely"),
        ("prefer VERB by 2.5", "counts for VERB, making it 2.5 times as likely"),
        ("select VERB", "keeps only VERB"),
        ("remove NOUN", "rules out NOUN"),
        ("change NOUN to VERB", "changes the tag to VERB"),
    ],
)
def test_a_rules_effect_is_put_in_words(rule, effect, tmp_path):
    (tmp_path / "rules.txt").write_text(rule)
    tagger = et.BrillTagger(rules=tmp_path / "rules.txt").fit([["book"]] * 3, [["NOUN"], ["NOUN"], ["VERB"]])
    [[word]] = et.explain(tagger, [["book"]])
    assert (word.rules, word.effects) == ({"brill": [rule]}, {"brill": [effect]})
