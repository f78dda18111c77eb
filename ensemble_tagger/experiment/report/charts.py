"""The report's figures, as SVG. Text is kept as text, so the viewer's fonts shape it in any script."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullLocator

from ensemble_tagger.analysis.comparison import Comparison, LearningCurve
from ensemble_tagger.analysis.metrics import Evaluation
from ensemble_tagger.analysis.scores import Scores
from ensemble_tagger.analysis.tables import printable
from ensemble_tagger.experiment.report.confusion import TAGS_CHARTED, HeatMap
from ensemble_tagger.experiment.report.wording import score_name

_WIDTH = 4.4  # inches: narrow enough to be read on a phone
_LABEL_WIDTH, _LABEL_LINES = 24, 5
_INK, _BLUE, _PALE, _RED = "#24303f", "#2563a8", "#9db4cf", "#b3362b"
# Okabe and Ito's colours, which stay distinct for colour-blind readers.
_LINES = [_BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777", "#8a7a00"]
# Anchored at their end, because the viewer's fonts decide how long they are.
_UPRIGHT: Any = {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center"}
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ensemble-tagger",  # equal runs give equal files
    "text.parse_math": False,  # tags such as PRP$ are not formulas
    "text.usetex": False,
    "font.size": 9,
    "text.color": _INK,
    "axes.edgecolor": "#b8c0cc",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=_LINES),
    "grid.color": "#e6e9ee",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def comparison_chart(comparison: Comparison) -> str:
    def draw(axes: Axes) -> None:
        for place, (name, scores) in enumerate(rows):
            colour = _BLUE if name in comparison.evaluations else _PALE
            axes.plot(_interval(scores), [place, place], color=colour, linewidth=2)
            axes.plot(100 * scores.score, place, "o", color=colour)
        _label_rows(axes, labels, f"{score_name(comparison.main.main)} (%)")

    rows = list(comparison.rows())
    labels = [_label(name) for name, _ in rows]
    return _svg(draw, _WIDTH, max(1.4, 0.7 + (_room(labels) + 0.08) * len(rows)))


def per_tag_chart(evaluation: Evaluation) -> str:
    def draw(axes: Axes) -> None:
        places = range(len(rows))
        f1, low, high = ([100 * (row[key] or 0) for row in rows] for key in ("f1", "f1 low", "f1 high"))
        axes.barh(places, f1, height=0.7, color=_PALE)
        axes.hlines(places, low, high, color=_INK, linewidth=1)
        axes.set_xlim(0, 100)
        _label_rows(axes, labels, "F1 (%)")

    rows = [row for row in evaluation.per_tag.to_records() if row["tokens"]][:TAGS_CHARTED]
    labels = [f"{_label(row['tag'])}\u200e ({row['tokens']:,})" for row in rows]
    return _svg(draw, _WIDTH, 0.7 + _room(labels) * len(rows))


def confusion_chart(evaluation: Evaluation) -> str:
    """Errors in red and right answers in grey. Of a large tagset, only the most confused get a row."""

    def draw(axes: Axes) -> None:
        colours = LinearSegmentedColormap.from_list("errors", ["white", _RED])
        axes.pcolormesh(shades, cmap=colours, vmin=0, vmax=1, edgecolors="#e6e9ee", linewidth=0.3)
        for row, column in np.argwhere(heat.errors):
            write(axes, row, column, heat.errors[row, column], "white" if shades[row, column] > 0.7 else _INK)
        for tag in np.flatnonzero(heat.right).tolist():
            write(axes, tag, tag, heat.right[tag], "#8a94a3")
        axes.set_xticks(np.arange(len(columns)) + 0.5, columns, **_UPRIGHT)
        axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
        axes.set(xlabel="predicted tag", ylabel="gold tag", aspect="equal", ylim=(len(rows), 0))

    def write(axes: Axes, row: int, column: int, count: int, colour: str) -> None:
        text = f"{count // 1000}k" if count > 9999 else str(count)
        axes.text(
            column + 0.5, row + 0.5, text, color=colour, size=7, ha="center", va="center", in_layout=False
        )

    heat = HeatMap.of(evaluation)
    rows, columns, shades = list(map(_label, heat.rows)), list(map(_label, heat.columns)), heat.shades
    margin, cell = 0.6 + 0.075 * min(max(map(len, columns)), _LABEL_WIDTH), max(0.29, _room(columns))
    return _svg(draw, margin + cell * len(columns), margin + cell * len(rows))


def learning_curve_chart(curve: LearningCurve) -> str:
    def draw(axes: Axes) -> None:
        lines = []
        for name in points[0]:
            scores = [point[name] for point in points]
            style: Any = {"marker": "o", "lw": 2, "zorder": 3} if name in first.evaluations else {"lw": 1}
            lines += axes.plot(sizes, [100 * each.score for each in scores], markersize=4, **style)
            if name in first.evaluations:
                low, high = zip(*map(_interval, scores), strict=True)
                axes.fill_between(sizes, low, high, color=lines[-1].get_color(), alpha=0.12, linewidth=0)
        axes.set(xscale="log", xlabel="training tokens", ylabel=f"{score_name(first.main.main)} (%)")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.grid()
        axes.figure.legend(lines, labels, frameon=False, loc="outside lower center", ncols=2)

    sizes = sorted(curve.points)
    first, points = curve.points[sizes[0]], [dict(curve.points[size].rows()) for size in sizes]
    labels = list(map(_label, points[0]))
    return _svg(draw, _WIDTH, 2.7 + _room(labels) * len(labels) / 2)


def _interval(scores: Scores) -> list[float]:
    return [100 * (bound or 0) for bound in scores.intervals[scores.main]]


def _label(text: str) -> str:
    """Wrapped rather than cut, since long tags and names often differ in a few letters only."""
    spaced = printable(text).replace("|", "| ")  # a bundle of features breaks best at its bars
    lines = [line.replace("| ", "|") for line in textwrap.wrap(spaced, _LABEL_WIDTH)]
    return "\n".join(lines if len(lines) <= _LABEL_LINES else [*lines[: _LABEL_LINES - 2], "…", lines[-1]])


def _room(labels: list[str]) -> float:
    """The inches that each row needs."""
    return 0.22 + 0.16 * max(label.count("\n") for label in labels)


def _label_rows(axes: Axes, labels: list[str], measure: str) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel=measure, ylim=(len(labels) - 0.4, -0.6))
    axes.grid(axis="x")


def _svg(draw: Callable[[Axes], None], width: float, height: float) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width, height), layout="constrained")
        draw(figure.add_subplot())
        output = io.StringIO()
        figure.savefig(output, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return output.getvalue()
