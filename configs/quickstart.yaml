# A first run, on a small English sample (model-labelled): ensemble-tagger run configs/quickstart.yaml
data:
  train: sample/train.txt
  test: sample/test.txt
tagger: default
seed: 0
