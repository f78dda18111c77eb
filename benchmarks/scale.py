"""Training `default` on a million tokens, and on a large tagset."""

import resource
import sys
from functools import partial

import ensemble_tagger as et
from benchmarks.common import median_seconds, print_table, seconds, verdict

TNT_ON_BROWN = 0.9616  # NLTK's TnT(C=True), on the same split


def main() -> None:
    upos, xpos = (
        median_seconds(partial(et.make_tagger().fit, et.load_dataset("ta_ttb", column=column).train), 3)
        for column in ("upos", "xpos")
    )
    brown, tagger = et.load_dataset("en_brown"), et.make_tagger()
    minutes = seconds(tagger.fit, brown.train) / 60
    accuracy = tagger.score(brown.test)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
    print_table(
        ["`default`", "measured", "target", ""],
        [
            [
                "ta_ttb: training time on XPOS against UPOS",
                f"{xpos / upos:.1f}x",
                "8x",
                verdict(xpos <= 8 * upos),
            ],
            ["en_brown: training time", f"{minutes:.1f} min", "15 min", verdict(minutes <= 15)],
            ["en_brown: peak memory", f"{gigabytes:.1f} GB", "6 GB", verdict(gigabytes <= 6)],
            [
                "en_brown: accuracy",
                f"{accuracy:.2%}",
                f"{TNT_ON_BROWN:.2%}",
                verdict(accuracy > TNT_ON_BROWN),
            ],
        ],
    )


if __name__ == "__main__":
    main()
