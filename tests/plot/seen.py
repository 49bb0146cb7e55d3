"""Read back what a picture shows."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex


def part(ax, gid):
    (found,) = [artist for artist in ax.get_children() if artist.get_gid() == gid]
    return found


def heat(ax):
    return part(ax, "values").get_array().filled(np.nan)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def rendered(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def color_at(ax, row, column):
    """The pixel that is really drawn there."""
    pixels = rendered(ax.figure)
    x, y = ax.transData.transform((column, row))
    return to_hex(pixels[len(pixels) - round(y), round(x)] / 255)


def meaning_at(ax, row, column):
    """What the legend says of the colour near a cell's corner, clear of numbers and arrows."""
    color = color_at(ax, row - 0.35, column - 0.35)
    for handle, label in zip(ax.get_legend().legend_handles, legend(ax), strict=True):
        if (
            hasattr(handle, "get_facecolor")
            and to_hex(handle.get_facecolor(), True) == f"{color}ff"
        ):
            return label
    return None


def arrows(ax):
    """Each cell's arrows, as a string. An outline's fourth corner is its tip."""
    found = {}
    for path in part(ax, "arrows").get_paths():
        corners = path.vertices[:8]
        centre = corners.mean(axis=0)
        reach = np.hypot(*(corners - centre).T)
        dx, dy = np.sign((corners[3] - centre).round(6)).astype(int)
        symbol = "." if np.ptp(reach) < 1e-9 else ["↖↑↗", "←.→", "↙↓↘"][dy + 1][dx + 1]
        cell = round(centre[1]), round(centre[0])
        found[cell] = found.get(cell, "") + symbol
    return found


def curves(ax):
    """Each line's x and y, by its label."""
    return {line.get_label(): line.get_xydata().T for line in ax.lines}


def is_whole(figure):
    """Whether nothing reaches past the figure's edge."""
    rendered(figure)
    drawn, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
    return page.contains(*drawn.min) and page.contains(*drawn.max)
