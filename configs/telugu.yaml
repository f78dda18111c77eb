# Five backends and a stack over them, on the Telugu MTG treebank, which is downloaded on first use.
language: te
data: {dataset: te_mtg}
tagger:
  type: stacking
  members:
    - rules
    - {type: brill, max_rules: 200}
    - maxent
    - {type: hmm, order: 3}
    - crf
seed: 0
