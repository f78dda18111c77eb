# The Assamese tagger that Roy and Purkayastha survey in "A Study on Different Part of Speech (POS) Tagging
# Approaches in Assamese Language" is a bigram HMM. Its authors proposed trigrams and a procedure for unknown
# proper nouns, which the plugin has; this measures each step. Their corpus is not public, so it runs on AsPoS.
language: as
data: {dataset: as_aspos}
tagger: {type: hmm, name: trigram with plugin, order: 3}
compare:
  - {type: hmm, name: bigram, order: 2, language: null}
  - {type: hmm, name: trigram, order: 3, language: null}
  - rules
seed: 0
