"""Ready-made taggers, as specs."""

_QUICK = {"algorithm": "adagrad", "beam": 0.001}

FAST = {"type": "crf", **_QUICK, "features": "light"}

DEFAULT = {
    "type": "stacking",
    "members": [
        "rules",
        {"type": "brill", "algorithm": "indexed"},
        {"type": "maxent", **_QUICK},
        "hmm",
        {"type": "crf", **_QUICK},
        {"type": "mlp", **_QUICK},
    ],
    "folded_tagger": {"type": "crf", **_QUICK, "epochs": 6},
}

BALANCED = {**DEFAULT, "members": [*DEFAULT["members"], {"type": "subwords", "prior": 0.5}]}

ACCURATE = {**DEFAULT, "members": [*DEFAULT["members"], {"type": "encoder", "prior": 0.5}]}
