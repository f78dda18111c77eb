# The CoNLL-2000 shared task: English chunks, from the POS tags that come with the corpus.
task: chunk
data: {dataset: en_conll2000}
tagger:
  type: chunker
  pos: fast
  train_on: gold  # "both" also trains on predicted tags, for raw text, and takes three times as long
  model:
    type: voting
    voting: soft
    folds: 2
    members:
      - hmm
      - {type: crf, algorithm: adagrad, dropout: 0.5}
      - mlp
      - {type: mlp, name: wide_mlp, hidden: 64, dropout: 0.6, features: light}
evaluation: {learning_curve: false}
