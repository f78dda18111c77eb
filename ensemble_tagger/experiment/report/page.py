"""A run's report: one page that needs no other file, and its tables and figures as files of their own."""

import base64
from dataclasses import dataclass, replace

import jinja2
import regex

from ensemble_tagger.analysis.comparison import Comparison, LearningCurve
from ensemble_tagger.analysis.metrics import Evaluation
from ensemble_tagger.analysis.tables import Table, printable
from ensemble_tagger.experiment.folder import CONFIG, REPORT
from ensemble_tagger.experiment.report import charts, wording
from ensemble_tagger.experiment.report.confusion import TAGS_CHARTED, HeatMap
from ensemble_tagger.experiment.results import Run
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.progress import track

_RULES_SHOWN = 15
_KINDS = {"csv": "CSV", "tex": "LaTeX", "svg": "SVG", "yaml": "YAML"}


@dataclass(frozen=True)
class _Part:
    """What the report shows of one test set."""

    name: str
    folder: str
    comparison: Comparison
    tables: dict[str, Table]
    figures: dict[str, str]
    heat_map: HeatMap | None
    layer: str  # whose scores lead, if the model has several

    @property
    def layer_tables(self) -> list[str]:
        return sorted(name for name in self.tables if name.startswith(("layers", "per_kind")))

    def table_file(self, name: str, suffix: str) -> str:
        return f"tables/{self.folder}/{name}.{suffix}"

    def figure_file(self, name: str) -> str:
        return f"figures/{self.folder}/{name}.svg"


def report_files(run: Run) -> dict[str, str]:
    """The text of `report.html` and of each file that it offers for download, by name."""
    parts: list[_Part] = []
    files = {CONFIG: run.config}
    for name, comparison in track(run.results.items(), "Drawing the report", len(run.results)):
        folder = _as_file_name(name)
        while not folder or any(folder == other.folder for other in parts):
            folder += "_"
        part = _part(name, folder, comparison, None if parts else run.curve, run.model)
        parts.append(part)
        for key, table in part.tables.items():
            files |= {part.table_file(key, suffix): text for suffix, text in table.exports().items()}
        files |= {part.figure_file(key): svg for key, svg in part.figures.items()}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        data_url=_data_url,
        direction=_direction,
        printable=printable,
        percent=lambda value: f"{100 * value:.1f}",
    )
    rules = {name: lines for key, model in run.models.items() for name, lines in _rules(key, model).items()}
    page = environment.get_template("report.html").render(
        run=run,
        parts=parts,
        files=files,
        rules=rules,
        kinds=_KINDS,
        tags_charted=TAGS_CHARTED,
        wording=wording,
    )
    return {**files, REPORT: page.lstrip()}


def _part(
    name: str, folder: str, comparison: Comparison, curve: LearningCurve | None, model: Tagger
) -> _Part:
    tables, figures, heat_map = dict(comparison.tables), {}, None
    if len(list(comparison.rows())) > 1:
        figures["comparison"] = charts.comparison_chart(comparison)
    if curve:
        tables["learning_curve"] = curve.summary()
        figures["learning_curve"] = charts.learning_curve_chart(curve)
    if isinstance(comparison.main, Evaluation):
        figures["per_tag"] = charts.per_tag_chart(comparison.main)
        figures["confusion"] = charts.confusion_chart(comparison.main)
        heat_map = HeatMap.of(comparison.main)
    layer = model.headline if len(comparison.main.layers) > 1 else ""
    if layer:
        tables |= _layer_tables(comparison, layer)
    return _Part(name, folder, comparison, tables, figures, heat_map, layer)


def _layer_tables(comparison: Comparison, headline: str) -> dict[str, Table]:
    """The other layers' scores by type of span or relation, and each layer's score for each tagger."""
    layers, taggers, tables = comparison.main.layers, comparison.evaluations, {}
    for layer, scores in layers.items():
        if layer != headline and (table := scores.more_tables.get("per_kind")):
            tables[f"per_kind_{_as_file_name(layer)}"] = replace(table, title=f"{table.title} ({layer})")
    if len(taggers) > 1:
        found = [each.by_layer() for each in taggers.values()]
        rows = [
            (layer, scores.main, *(each.get(layer, {}).get(scores.main) for each in found))
            for layer, scores in layers.items()
        ]
        tables["layers_compared"] = Table("Layers compared", ["layer", "score", *taggers], rows, "Percent.")
    return tables


def _as_file_name(name: str) -> str:
    return regex.sub(r"[^\w-]+", "-", name.lower())[:40]


def _rules(name: str, model: Tagger) -> dict[str, list[str]]:
    """The top learned rules of a model and of its members, however deeply they nest."""
    # Brill's rules keep their order, which is by worth; weighted rules go by their strength.
    rules = sorted(getattr(model, "rules_", ()), key=lambda rule: -getattr(rule, "factor", 1))
    found = {name: list(map(str, rules[:_RULES_SHOWN]))} if rules else {}
    for member_name, member in getattr(model, "members_", {}).items():
        found |= _rules(f"{name}/{member_name}", member)
    return found


def _direction(text: str) -> str:
    """By most of the letters. Browsers go by the first, which may belong to a foreign name."""
    leftward, rightward = (regex.findall(kind, text) for kind in (r"[\p{bc=R}\p{bc=AL}]", r"\p{bc=L}"))
    return "rtl" if len(leftward) > len(rightward) else "ltr"


def _data_url(text: str, file: str) -> str:
    kind = "image/svg+xml" if file.endswith(".svg") else "text/plain"
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"
