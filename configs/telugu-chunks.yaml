# Telugu chunks, cross-validated on gold and on predicted tags.
# The SSF file is from the LTRC Telugu treebank (Nallani, Shrivastava and Sharma; CC BY-NC-SA 4.0). There is a
# copy in the GitHub repository msa1024/IndicSentEval: save it beside this file.
task: chunk
language: te
data: {train: iiit_hcu_inter_chunk_utf.ssf, cv: 5}
tagger: {type: chunker, pos: fast}
evaluation: {learning_curve: false}
