# The CoNLL-2000 shared task: English chunks, from the POS tags that come with the corpus.
task: chunk
data: {dataset: en_conll2000}
tagger:
  type: chunker
  pos: fast
  train_on: gold  # "both" also trains on predicted tags, for raw text, and takes twice as long
  model:
    type: stacking
    members:
      - hmm
      - {type: crf, algorithm: adagrad}
      - mlp
evaluation: {learning_curve: false}
