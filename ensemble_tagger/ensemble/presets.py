"""Ready-made taggers, as specs."""

FAST = {"type": "crf", "algorithm": "adagrad", "features": "light"}

DEFAULT = {
    "type": "stacking",
    "members": [
        "rules",
        {"type": "brill", "algorithm": "indexed"},
        {"type": "maxent", "algorithm": "adagrad"},
        "hmm",
        {"type": "crf", "algorithm": "adagrad"},
        "mlp",
    ],
}

ACCURATE = {**DEFAULT, "members": [*DEFAULT["members"], "encoder"]}
