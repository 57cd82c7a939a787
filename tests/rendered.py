"""The text of a figure, as it is drawn."""

from io import BytesIO
from itertools import combinations
from unittest.mock import patch

from matplotlib.text import Text


def drawn_texts(figure):
    """Each text, with its box in pixels."""
    boxes, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes[text] = Text.get_window_extent(text, renderer)  # without an annotation's arrow

    with patch.object(Text, "draw", record):
        figure.savefig(BytesIO(), format="raw", dpi=figure.dpi)
    return [(text.get_text(), box) for text, box in boxes.items()]


def flaws(figure):
    """Texts that overlap another, or leave the page."""
    texts, page = drawn_texts(figure), figure.bbox.padded(1)
    cut = [text for text, box in texts if page.count_contains(box.corners()) < 4]
    pairs = combinations(texts, 2)
    return cut + [(one, other) for (one, box), (other, near) in pairs if box.padded(-0.3).overlaps(near)]
