# The ensemble of Rama Sree and Kusuma Kumari, "Combining POS Taggers for Improved Accuracy to Create Telugu
# Annotated Texts for Information Retrieval": rules, Brill and MaxEnt, with one vote each.
# The paper's corpus is not available, so this runs on the Telugu MTG treebank.
language: te
data: {dataset: te_mtg}
tagger:
  type: voting
  voting: hard
  members: [rules, brill, maxent]
seed: 0
