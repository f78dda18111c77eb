# The two Khasi experiments: the Brill tagger KPOST against its n-gram baselines, and Medari Janai Tham's
# HMM and HMM-guided CRF ("NLP Tools for Khasi, a low resource language"), under ten-fold cross-validation.
#
# The papers' corpora are not public, so bring your own word/TAG file. A 1,843-token sample of the first is
# `Khasi Corpus.txt` in the GitHub repository sunitawarjri/Khasi-Corpus: save it beside this file.
language: kha
data:
  train: Khasi Corpus.txt
  cv: 10
tagger: brill
compare:
  - {type: ngram, name: bigram, order: 2, language: null}
  - {type: ngram, name: trigram, order: 3, language: null}
  - hmm
  - hybrid
  - rules
seed: 0
