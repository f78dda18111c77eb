import pytest

import ensemble_tagger as et


@pytest.mark.parametrize("row", ["{name}\t{type}", "{type}\t{name}"])
def test_a_gazetteer_with_no_header_may_have_its_types_on_either_side(tmp_path, row):
    names = {"New Delhi": "CITY", "Tura": "CITY", "Gora": "BOOK"}
    path = tmp_path / "names.txt"
    path.write_text("\n".join(row.format(name=name, type=kind) for name, kind in names.items()))
    corpus = et.Corpus([["Tura", "sleeps"]], [["PROPN", "VERB"]])
    model = et.Pipeline([{"writes": "name", "gazetteer": path}, "tag"], tagger="hmm").fit(corpus)
    assert model.analyse([["New", "Delhi", "Gora", "CITY"]]).layers["name"] == [
        ["B-CITY", "I-CITY", "B-BOOK", "O"]
    ]
