# From a folder of raw Telugu to a corpus for CWB or NoSketch Engine: tags and lemmas as columns, and noun
# phrases and other chunks as elements. Put your texts in a folder named texts, beside this file.
# The model learns from the LTRC Telugu treebank (Nallani, Shrivastava and Sharma; CC BY-NC-SA 4.0), which is
# downloaded on first use.
language: te
data: {dataset: te_ltrc}
pipeline: [xpos, lemma, chunk]
tag: {path: texts, to: vrt}
evaluation: {learning_curve: false, leave_one_out: false}
