# A dependency parser for Telugu, from the MTG treebank, which is downloaded on first use.
task: parse
language: te
data: {dataset: te_mtg}
tagger: {type: parser, pos: default, epochs: 6}
