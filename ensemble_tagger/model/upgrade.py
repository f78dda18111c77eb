"""An older model's manifest is brought up to date here, so that classes know only today's state."""

import copy
from collections.abc import Iterator
from typing import Any

Manifest = dict[str, Any]

# Version 1 kept the parser's templates in the code alone.
_SHARED = """
    T > T, W > T, T > W, W > W, T >, W >, S T > T, T > S T,
    T E1 > T, T E2 > T, T E3 > T, T E4 > T, T > T E1, T > T E2, T > T E3, T > T E4,
    T E1 > T E1, T E2 > T E2, T E3 > T E3, S T > T E2, T@-1 T > T, T T@1 > T, T > T@-1 T, T > T T@1,
    W@-1 T > T, T W@1 > T, T > W@-1 T, T > T W@1,
"""
_OF_HEADS = """
    T@-1 T > T@-1 T, T@-1 T > T T@1, T T@1 > T@-1 T, T T@1 > T T@1, T@-1 T T@1 > T, T > T@-1 T T@1,
    T > T T@1 T@2, T > T@-2 T@-1 T, T T@1 T@2 > T, T@-2 T@-1 T > T, T rank > T, T rank_from_end > T,
    T rank > T rank, T E2 T@1 > T, T > T E2 T@1
"""
_OF_RELATIONS = """
    >, > T, > W, > S, > E1, > E2, > E3, > E4, > T W@first, > T W@last, T > T T@first, T > T T@last,
    > T T@first T@last, T T@first > T, T T@last > T, T T@head > T
"""
_ATTRIBUTES = str.maketrans({"T": "label", "W": "lower", "S": "beginning4", "E": "ending"})


def upgraded(manifest: Manifest) -> Manifest:
    return _from_version_1(copy.deepcopy(manifest)) if manifest["version"] == 1 else manifest


def _from_version_1(manifest: Manifest) -> Manifest:
    inventories = manifest["inventories"]
    for inventory in inventories:
        inventory |= {"layer": "tag", "reads": [], "needs": [], "scheme": None}
        inventory |= {"unknown_share": None, "sentences": None}
        inventory["segmenter"] |= {"finals": {}, "scripts": [], "initials_apart": False, "alphabet": None}
    for tagger in list(_taggers(manifest["model"])):
        if tagger["spec"]["type"] in ("chunker", "parser"):
            tagger["state"] = _as_steps(tagger["spec"]["type"], tagger["state"], inventories)
        elif isinstance(tagger["state"], dict):
            _upgrade_scoring(
                tagger["state"], tagger["spec"], len(inventories[tagger["inventory"]]["classes"])
            )
        if tagger["spec"]["type"] == "encoder":
            tagger["spec"]["precision"] = "float32"
    return manifest | {"version": 2}


def _as_steps(type: str, state: Any, inventories: list[Any]) -> Any:
    """A chunker or parser was a POS tagger with stages."""
    if type == "chunker":
        spec = {"writes": "chunk", "reads": ["tag"], "kind": "chunks"}
        stages = {source: {"tagger": stage} for source, stage in state["stages"].items()}
        for tagger in _taggers(stages):
            inventory = inventories[tagger["inventory"]]
            inventory |= {"layer": "chunk", "reads": ["tag"], "needs": ["tag"], "scheme": "bio"}
    else:
        spec = {"writes": "head", "reads": ["tag"], "kind": "trees"}
        templates = {
            name: [template.strip() for template in (_SHARED + own).translate(_ATTRIBUTES).split(",")]
            for name, own in (("head_templates", _OF_HEADS), ("relation_templates", _OF_RELATIONS))
        }
        for stage in state["stages"].values():
            stage["relation_weights"]["columns"] = len(stage["relations"]) - 1
        stages = {
            source: stage | templates | {"crosses_freely": True} for source, stage in state["stages"].items()
        }
    first = {
        "spec": {"writes": "tag", "reads": [], "kind": "tags"},
        "stages": {"gold": {"tagger": state["pos"]}},
    }
    return {"steps": [first, {"spec": spec, "stages": stages}]}


def _upgrade_scoring(state: Any, spec: Any, tags: int) -> None:
    """Every tag was scored, in rows that were padded to eight floats. An array's `columns` crops it."""
    padded = []
    if {"space", "output", "transitions"} <= state.keys():
        state |= {"shortlists": False, "mentions": None}
        padded = [state["output"], state["transitions"], *([] if "hidden" in spec else [state["features"]])]
    elif {"members", "lexicon"} <= state.keys():
        state["shortlists"] = False
    elif spec["type"] in ("tree", "baum_welch"):
        padded = [state["leaves" if spec["type"] == "tree" else "choices"]]
    elif spec["type"] == "rules" and state["translation"]:
        padded = [state["translation"]["table"], state["translation"]["bias"]]
    for array in padded:
        array["columns"] = tags


def _taggers(node: Any) -> Iterator[Any]:
    if isinstance(node, dict) and "$tagger" in node:
        yield node["$tagger"]
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _taggers(child)
