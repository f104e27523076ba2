"""The frame and the look that all pictures share. Nothing here touches pyplot or matplotlib's global settings."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from footsql.database.display import printable
from footsql.report import words

# Okabe and Ito's colours, which stay apart in colour blindness. Shapes and dashes repeat them for print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, ORANGE = COLOURS[:2]
INK, GREY, FAINT = "#1f2933", "#5f6b76", "#e4e8eb"
_MARKERS = "osD^vPX"
_DASHES = ("-", "--", "-.", ":")
_CAPTION_LETTERS_AN_INCH = 15
_TITLE_LETTERS_AN_INCH = 9.5


def series(index: int, **changes: str) -> dict[str, Any]:
    """The colour, dashes and marker of the nth series."""
    return {"color": COLOURS[index % 7], "linestyle": _DASHES[index % 4], "marker": _MARKERS[index % 7]} | changes


class Canvas:
    """A titled figure of panels, with the sentences that say how to read it."""

    def __init__(
        self, title: str, panels: int = 1, *, size: tuple[float, float] = (5.2, 3.5), across: int = 3, **sharing: Any
    ) -> None:
        across = 2 if panels == 4 and across == 3 else min(panels, across)
        down = math.ceil(panels / across)
        shrink = 0.8 if panels > 1 else 1
        self.title = title
        self.notes: list[str] = []
        self.simulated: str | None = None
        self._legend_height = 0.0
        self.figure = Figure((size[0] * across * shrink, size[1] * down), dpi=160, layout="constrained", facecolor="w")
        FigureCanvasAgg(self.figure)
        grid = list(self.figure.subplots(down, across, squeeze=False, **sharing).flat)
        self.panels: list[Axes] = grid[:panels]
        for spare in grid[panels:]:
            spare.remove()
        for panel in self.panels:
            _style(panel)

    def note(self, text: str | None) -> None:
        if text and text not in self.notes:
            self.notes.append(text)

    def name_panels(self, names: Sequence[str]) -> None:
        for panel, name in zip(self.panels, names):
            panel.set_title(f"Model {words.shortened(name, 34)}", loc="left", fontsize=10.5, color=GREY)

    def legend(self, handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
        """A key beneath the panels, where it can cover no data."""
        labels = [words.shortened(label, 48) for label in labels]
        room = self.figure.get_figwidth() * 13 // (max(map(len, labels)) + 6)
        lines = math.ceil(len(labels) / max(room, 1))
        style = {"frameon": False, "fontsize": 9.5, "columnspacing": 1.2, "handletextpad": 0.5, "labelcolor": INK}
        self.figure.legend(handles, labels, loc="center", ncols=math.ceil(len(labels) / lines), **style | options)
        self._legend_height = 0.1 + 0.21 * lines

    def finish(self, *, with_notes: bool = True) -> Figure:
        """Add the title above and the notes below. A page that prints the notes itself leaves them out."""
        figure, (width, height) = self.figure, self.figure.get_size_inches()
        title = textwrap.wrap(self.title, int(width * _TITLE_LETTERS_AN_INCH))
        notes = textwrap.wrap(" ".join(self.notes) * with_notes, int(width * _CAPTION_LETTERS_AN_INCH))
        above = 0.12 + 0.22 * len(title) + 0.18 * bool(self.simulated)
        caption = 0.04 + 0.15 * len(notes) + 0.08 * bool(notes)
        below = caption + self._legend_height
        total, left = height + above + below, 0.1 / width
        figure.set_figheight(total)
        figure.set_layout_engine("constrained", rect=(0.01, below / total, 0.98, height / total))
        for legend in figure.legends:
            legend.set_bbox_to_anchor((0, caption / total, 1, self._legend_height / total))
        figure.text(left, 1 - 0.1 / total, "\n".join(title), va="top", fontsize=12, weight="bold", color=INK)
        if self.simulated:
            figure.text(left, 1 - (above - 0.04) / total, self.simulated, fontsize=9.5, weight="bold", color="#a84300")
        figure.text(left, 0.07 / total, "\n".join(notes), va="bottom", fontsize=8.5, color=GREY)
        for text in figure.findobj(Text):
            text.set_parse_math(False)  # or a name with dollar signs would be typeset as TeX
            text.set_text("\n".join(map(printable, text.get_text().split("\n"))))
        return figure


def label(panel: Axes, x: str | None = None, y: str | None = None) -> None:
    if x:
        panel.set_xlabel(words.shortened(x, 52), fontsize=10.5, color=INK)
    if y:
        panel.set_ylabel(textwrap.fill(words.shortened(y, 64), 34), fontsize=10.5, color=INK)


def name_rows(panel: Axes, names: Sequence[str]) -> None:
    """Make the upright axis a list, whose first name is at the top."""
    panel.set_yticks(range(len(names)), [words.shortened(name, 26) for name in names], color=INK)
    panel.set_ylim(len(names) - 0.4, -0.6)
    panel.spines["left"].set_visible(False)
    panel.locator_params(axis="x", nbins=5)


def as_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda value, _: words.percent(round(value, 10))))


def _style(panel: Axes) -> None:
    panel.spines[["top", "right"]].set_visible(False)
    panel.spines[["left", "bottom"]].set_color("#aab3bb")
    panel.tick_params(colors=GREY, labelsize=9.5, length=0, pad=4)
    panel.grid(color=FAINT, linewidth=0.7)
    panel.set_axisbelow(True)
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))


def _tick(value: float) -> str:
    # A year reads badly as 2,021.
    text = words.number(round(value, 14), 7)
    return text.replace(",", "") if abs(value) < 10_000 else text
