"""The report: one page that opens offline."""

from collections.abc import Sequence
from html import escape

from drystone.report.summary import Cell, Summary, Table

MOST_ROWS = 2000  # of a table; the folder's other files hold them all

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 60em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.4em } h2 { font-size: 1.1em; margin-top: 2em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15em 1.2em .15em 0; text-align: left; vertical-align: top; border-bottom: 1px solid #ddd }
td.number { text-align: right } svg, figure img { max-width: 100%; height: auto }
figure { margin: 1.5em 0 } figure, tr { break-inside: avoid } pre { font-size: .72em; margin: 0 }
@media print { body { font-size: 9pt; margin: 0 } }
"""


def page(summary: Summary, tables: Sequence[Table], figures: Sequence[str] = ()) -> str:
    """`figures` are HTML already; all else is escaped here."""
    facts = "".join(f"<tr><th>{escape(label)}</th><td>{escape(value)}</td></tr>" for label, value in summary.facts)
    notes = "".join(f"<li>{escape(note)}</li>" for note in summary.notes)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>drystone: {escape(summary.headline)}</title><style>{_STYLE}</style>",
        f"<h1>{escape(summary.headline)}</h1><table>{facts}</table>",
        f"<h2>Notes</h2><ul>{notes}</ul>" if notes else "",
        *figures,
        *(_table(table) for table in tables if table.rows),
        "</html>\n",
    ]
    return "\n".join(parts)


def _table(table: Table) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in table.columns)
    rows = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows[:MOST_ROWS])
    cut = f"<p>The first {MOST_ROWS:,} of {len(table.rows):,} rows.</p>" if len(table.rows) > MOST_ROWS else ""
    return f"<h2>{escape(table.title)}</h2>{cut}<table><tr>{head}</tr>\n{rows}</table>"


def _cell(value: Cell) -> str:
    if value is None or isinstance(value, str):
        return f"<td>{escape(value or '')}</td>"
    return f'<td class="number">{f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"}</td>'
