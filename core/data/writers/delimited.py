"""Tables as CSV or TSV."""

import shutil
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from ...files import replacing
from ..names import counted
from ..numbers import NUMBER
from ..values import as_text, is_numeric


def write_delimited(
    file: BinaryIO, tables: Iterable[pa.Table], delimiter: str, exact: bool
) -> list[str]:
    """Unless `exact`, text that a spreadsheet would run gets an apostrophe before it."""
    escaped = 0

    def written(cells: pa.ChunkedArray | pa.Array) -> pd.Series:
        nonlocal escaped
        if pa.types.is_floating(cells.type):
            return pd.Series(cells.to_numpy())
        if is_numeric(cells.type) or pa.types.is_boolean(cells.type):
            return pd.Series(cells.to_pylist(), dtype=object)
        text = as_text(cells)
        if exact or not (risky := text.str.match(r"\s*[=+\-@]")).any():
            return text
        risky &= ~text.str.fullmatch(rf"\s*(?:{NUMBER}%?|-)?\s*")
        escaped += int(risky.sum())
        return text.mask(risky, "'" + text)

    for place, table in enumerate(tables):
        header = list(written(pa.array(table.column_names))) if place == 0 else False
        frame = pd.DataFrame(dict(enumerate(map(written, table.columns))))
        # CRLF is the standard's line end, and makes the writer quote cells with either character.
        frame.to_csv(file, sep=delimiter, header=header, index=False, lineterminator="\r\n")
    notice = (
        f"An apostrophe was put before {counted(escaped, 'cell')} that a spreadsheet would run as "
        "a formula. To avoid that, ask for exact cells, or use Excel or Parquet."
    )
    return [notice] if escaped else []


def mark_as_utf8(path: Path) -> None:
    """Without a byte-order mark, Excel shows "Zoë" as "ZoÃ«". Some other programs trip on one."""
    with replacing(path) as marked, path.open("rb") as plain:
        marked.write(BOM_UTF8)
        shutil.copyfileobj(plain, marked)
