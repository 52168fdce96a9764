"""The part `report`: fills the page between its markers. What has no results is left as it is."""
import re

import matplotlib

from charts import CHARTS
from tables import TABLES

MARKED = re.compile(r"(<!-- (table|chart) (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(name, results):
    header, *rows = TABLES[name](results)
    lines = ["| " + " | ".join(map(str, row)) + " |\n" for row in (header, *rows)]
    return rows and "".join([lines[0], "|---" * len(header) + "|\n", *lines[1:]])


def chart(name, results, folder):
    description, draw = CHARTS[name]
    if figure := draw(results):
        (folder / "charts").mkdir(exist_ok=True)
        # The same results give the same file.
        with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
            figure.savefig(folder / f"charts/{name}.svg", metadata={"Date": None})
        return f"![{description}](charts/{name}.svg)\n"
    return None


def write(results, page):
    def filled(marked):
        start, kind, name, end = marked.groups()
        text = table(name, results) if kind == "table" else chart(name, results, page.parent)
        if not text:
            print(f"no results for the {kind} '{name}'")
        return f"{start}\n{text}\n{end}" if text else marked[0]

    page.write_text(MARKED.sub(filled, page.read_text()))
