# From a folder of raw Telugu to a corpus for CWB or NoSketch Engine: tags and lemmas as columns, and noun
# phrases and other chunks as elements. Put your texts in a folder named texts, beside this file.
# The SSF file is from the LTRC Telugu treebank (Nallani, Shrivastava and Sharma; CC BY-NC-SA 4.0). There is a
# copy in the GitHub repository msa1024/IndicSentEval: save it beside this file.
language: te
data: {train: iiit_hcu_inter_chunk_utf.ssf, cv: 3, shuffle: true}
pipeline: [tag, lemma, chunk]
tag: {path: texts, to: vrt}
evaluation: {learning_curve: false, leave_one_out: false}
