"""The report's figures, as SVG. Text is kept as text, so the viewer's fonts shape it in any script."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullLocator

from ensemble_tagger.analysis.comparison import Comparison, LearningCurve
from ensemble_tagger.analysis.metrics import NO_TAG, Evaluation
from ensemble_tagger.analysis.scores import Scores
from ensemble_tagger.analysis.tables import printable

TAGS_CHARTED = 30
OTHER_TAGS = "(others)"

_LONGEST_LABEL = 28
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
        _label_rows(axes, [name for name, _ in rows], f"{comparison.main.main} (%), with its 95% interval")

    rows = list(comparison.rows())
    return _svg(draw, 5.2, max(1.4, 0.8 + 0.34 * len(rows)))


def per_tag_chart(evaluation: Evaluation) -> str:
    def draw(axes: Axes) -> None:
        places = range(len(rows))
        f1, low, high = ([100 * (row[key] or 0) for row in rows] for key in ("f1", "f1 low", "f1 high"))
        axes.barh(places, f1, height=0.7, color=_PALE)
        axes.hlines(places, low, high, color=_INK, linewidth=1)
        axes.set_xlim(0, 100)
        labels = [f"{_label(row['tag'])}\u200e ({row['tokens']:,})" for row in rows]
        _label_rows(axes, labels, "F1 (%), with its 95% interval", shorten=False)

    rows = [row for row in evaluation.per_tag.to_records() if row["tokens"]][:TAGS_CHARTED]
    return _svg(draw, 5.2, 0.8 + 0.24 * len(rows))


def confusion_chart(evaluation: Evaluation) -> str:
    """Errors in red and right answers in grey. Of a large tagset, only the most confused get a row."""

    def draw(axes: Axes) -> None:
        colours = LinearSegmentedColormap.from_list("errors", ["white", _RED])
        worst = max(1, errors[: len(right), : len(right)].max())  # sums would outshine every single tag
        axes.pcolormesh(
            errors, cmap=colours, norm=PowerNorm(0.6, 0, worst), edgecolors="#e6e9ee", linewidth=0.3
        )
        for row, column in np.argwhere(errors):
            colour = "white" if errors[row, column] > worst / 2 else _INK
            write(axes, row, column, errors[row, column], colour)
        for tag in np.flatnonzero(right).tolist():
            write(axes, tag, tag, right[tag], "#8a94a3")
        axes.set_xticks(np.arange(len(columns)) + 0.5, map(_label, columns), **_UPRIGHT)
        axes.set_yticks(np.arange(len(rows)) + 0.5, map(_label, rows))
        axes.set(xlabel="predicted tag", ylabel="gold tag", aspect="equal", ylim=(len(rows), 0))

    def write(axes: Axes, row: int, column: int, count: int, colour: str) -> None:
        text = f"{count // 1000}k" if count > 9999 else str(count)
        axes.text(
            column + 0.5, row + 0.5, text, color=colour, size=7, ha="center", va="center", in_layout=False
        )

    rows, columns, right, errors = _most_confused(evaluation)
    margin = 0.6 + 0.075 * max(len(_label(tag)) for tag in columns)
    return _svg(draw, margin + 0.29 * len(columns), margin + 0.29 * len(rows))


def _most_confused(evaluation: Evaluation) -> tuple[list[str], list[str], Any, Any]:
    """Row names, column names, each row's right answers, and the errors, with the remaining tags summed."""
    size = len(evaluation.tags)
    errors = evaluation.confusion_matrix.copy()
    right = errors.diagonal().copy()
    np.fill_diagonal(errors, 0)
    involved = errors.sum(axis=1) + errors.sum(axis=0)[:size]
    kept = np.sort(np.argsort(-involved, kind="stable")[:TAGS_CHARTED])
    rows = [evaluation.tags[tag] for tag in kept] + [OTHER_TAGS] * (size > len(kept))
    place = np.full(size + 1, len(kept))
    place[kept], place[size] = range(len(kept)), len(rows)
    summed = np.zeros((len(rows), len(rows) + 1), np.int64)
    np.add.at(summed, (place[:size, None], place), errors)
    columns = rows + [NO_TAG] * bool(summed[:, -1].any())
    return rows, columns, right[kept], summed[:, : len(columns)]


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
        axes.set(xscale="log", xlabel="training tokens", ylabel=f"{first.main.main} (%)")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.grid()
        axes.legend(lines, list(map(_label, points[0])), frameon=False, loc="lower right", fontsize=8)

    sizes = sorted(curve.points)
    first, points = curve.points[sizes[0]], [dict(curve.points[size].rows()) for size in sizes]
    return _svg(draw, 5.2, 3.3)


def _interval(scores: Scores) -> list[float]:
    return [100 * (bound or 0) for bound in scores.intervals[scores.main]]


def _label(text: str) -> str:
    text, half = printable(text), _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def _label_rows(axes: Axes, labels: list[str], measure: str, shorten: bool = True) -> None:
    axes.set_yticks(range(len(labels)), map(_label, labels) if shorten else labels)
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
