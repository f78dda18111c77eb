# The tagger of Kaur and Jain, "Automatic Rule Detection and POS Tagging of Punjabi Text": a lexicon, and
# tag-bigram rules extracted from a corpus. It leaves unknown words untagged, so the scores are precision,
# recall and F. The paper's corpus is not public, so this runs on the PunTB treebank; for your own, replace
# `data` with {train: train.txt, test: {news: news.txt, essays: essays.txt, stories: stories.txt}}.
language: pa
data: {dataset: pa_puntb}
tagger: {type: rules, abstain: true}
compare:
  - {type: rules, name: with guesses}
  - {type: rules, name: no plugin, abstain: true, language: null}
seed: 0
