"""For a report's own build.py: the table of each method's lowest coverage on each side."""

import re
from pathlib import Path

import pandas as pd

import intervalbench as ib


def write_sides(summaries):
    """Fill README.md between `<!-- sides -->` and `<!-- end -->`. `summaries` has each side's summary."""
    lowest = {
        side: summary.groupby("method", sort=False).coverage.min() for side, summary in summaries.items()
    }
    table = pd.DataFrame(lowest).map("{:.3f}".format, na_action="ignore").fillna("").reset_index()
    page, block = Path("README.md"), f"<!-- sides -->\n\n{ib.format_table(table)}\n<!-- end -->"
    text = re.sub("<!-- sides -->.*?<!-- end -->", block, page.read_text("utf-8"), flags=re.DOTALL)
    page.write_text(text, "utf-8")
