"""The largest and smallest input that a project takes."""

from ..errors import LinkwiseError

MIN_ROWS = 3
MAX_ROWS = 5_000_000
MAX_TABLE_COLUMNS = 20_000
MAX_VALUES_PER_ROW = 200_000
MAX_VALUES = 1_000_000_000
MAX_CSV_BYTES = 2 * 10**9
MAX_MAGNITUDE = 1e100  # squares of anything smaller still sum within float64


def check_size(rows: int, width: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (width, MAX_VALUES_PER_ROW, "values a row"),
        (rows * width, MAX_VALUES, "values"),
    ):
        if count > limit:
            raise LinkwiseError(
                f"The data has {count:,} {what}, and the limit is {limit:,}. Use a smaller part."
            )


def check_table_size(rows: int, columns: int) -> None:
    if columns > MAX_TABLE_COLUMNS:
        raise LinkwiseError(
            f"The table has {columns:,} columns, and the limit is {MAX_TABLE_COLUMNS:,}. "
            "Save wider data as a .npy array."
        )
    check_size(rows, columns)
