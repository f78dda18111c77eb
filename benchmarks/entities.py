"""Entity F1 on MasakhaNER by seqeval: `default`, its members, a peer, and a vote of published systems."""

import argparse
from statistics import fmean

from seqeval.metrics import f1_score

import ensemble_tagger as et
from benchmarks.common import print_checks, print_table
from benchmarks.peers import PEERS

CORPORA = ["swa_ner", "wol_ner", "yor_ner"]
PEER = "CRFsuite, n-grams"
# The outputs on test that MasakhaNER's authors published, if they lie in a corpus's folder `predictions`.
PUBLISHED = ["xlmr", "mbert", "frozen-xlmr", "frozen-mbert"]


def scores(name: str, split: str, quick: bool) -> dict[str, float]:
    data = et.load_dataset(name)
    gold, found = getattr(data, split), {}
    if not quick:
        found[PEER] = PEERS[PEER](data.train.words, data.train.tags)(gold.words)
    model = et.make_tagger("default").fit(data.train)
    found |= {f"member `{key}`": member.predict(gold.words) for key, member in model.members_.items()}
    found["`default`"] = model.predict(gold.words)
    outputs = [data.paths["test"].with_name("predictions") / f"{system}.txt" for system in PUBLISHED]
    if split == "test" and all(path.is_file() for path in outputs):
        found |= {f"published: {path.stem}": et.read_corpus(path).tags for path in outputs}
        found["`combine` of those four"] = et.combine(outputs).tags
    return {tagger: 100 * f1_score(gold.tags, list(map(list, tags))) for tagger, tags in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--quick", action="store_true", help="leave out the peer")
    options = parser.parse_args()
    columns = [scores(name, options.split, options.quick) for name in CORPORA]
    rows = {tagger: [column[tagger] for column in columns] for tagger in columns[0]}
    means = {tagger: fmean(row) for tagger, row in rows.items()}
    print_table(
        ["tagger", *CORPORA, "mean"],
        ([tagger, *(f"{value:.2f}" for value in [*row, means[tagger]])] for tagger, row in rows.items()),
    )
    ours, vote = means["`default`"], means.get("`combine` of those four")
    lead = ours - max(mean for tagger, mean in means.items() if tagger.startswith("member"))
    print_checks(
        ("`default` reaches 76.3", ours, ours >= 76.3),
        ("`default` is no worse than its best member", lead, lead >= 0),
        *([("`combine` reaches 78.9", vote, vote >= 78.9)] if vote else []),
    )


if __name__ == "__main__":
    main()
