"""The feature templates of the feature-based backends. `engine.features.templates` has the notation."""

from ensemble_tagger.engine.features.templates import label_name

_LIGHT = """
    bias, word, shape, length, ambiguity, certainty, likeliest case,
    prefix1, prefix2, prefix3, prefix4, suffix1, suffix2, suffix3, suffix4, suffix5,
    word@-2, word@-1, word@1, word@2, word@-1 word, word word@1, case@-1 case case@1,
    ambiguity@-1, ambiguity@1, likeliest@1 likeliest@2, suffix2@-1, suffix2@1,
"""
_MORE = "inner1, inner2, inner3, prefix3@-1, prefix3@1, suffix2 likeliest@1, likeliest@-1 suffix2,"

TEMPLATES = {"light": _LIGHT, "full": _LIGHT + _MORE}

# Added where the language has an analyser.
_ANALYSES = """
    analysis_tags, analysis_tag, analysis_affixes, analysis_stem, analysis_tags likeliest,
    analysis_tag@-1, analysis_tag@1,
"""
# Added for each layer that is read: the POS tag for a chunker, say, or a column of the user's.
_LABELS = """
    label, label word, label@-2, label@-1, label@1, label@2, label@-2 label@-1, label@-1 label, label label@1,
    label@1 label@2, label@-2 label@-1 label, label@-1 label label@1, label label@1 label@2,
    word@-1 label, label word@1, label@-1 word, word label@1,
"""
# Added to the full set for entities, which show in capitals and in the words on either side of them.
_ENTITIES = """
    form, shape@-1, shape@1, shape@-1 shape, shape shape@1, case@-2 case@-1 case, case case@1 case@2,
    word@-1 case, case word@1, case@-1 word, word case@1, word@-2 case@-1 case, case case@1 word@2,
    word@-2 word@-1, word@1 word@2, certainty@-1, certainty@1, likeliest@-1 likeliest, likeliest likeliest@1,
    likeliest@-2 likeliest@-1, likeliest@-1 case, case likeliest@1, likeliest@-1 word, word likeliest@1,
    mentions, mentions case, mentions@-1, mentions@1, mentions@-1 mentions, mentions mentions@1,
"""


def template_names(size: str, analyses: bool, layers: int, entities: bool = False) -> list[str]:
    """With `entities`, `Mentions` must be read after the layers."""
    text = TEMPLATES[size] + _ANALYSES * analyses
    text += "".join(_LABELS.replace("label", label_name(at)) for at in range(layers))
    text += _ENTITIES.replace("mentions", label_name(layers)) * entities
    return [name.strip() for name in text.split(",")[:-1]]
