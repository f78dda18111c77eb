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
}

ACCURATE = {**DEFAULT, "members": [*DEFAULT["members"], "encoder"]}
