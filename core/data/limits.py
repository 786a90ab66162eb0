"""The largest and smallest input that a project takes."""

from ..errors import LinkwiseError

MIN_ROWS = 3
MAX_ROWS = 5_000_000
MAX_TABLE_COLUMNS = 20_000
MAX_VALUES_PER_ROW = 200_000
MAX_VALUES = 1_000_000_000
MAX_MAGNITUDE = 1e100  # squares of anything smaller still sum within float64
MAX_TABLE_BYTES = 4 * 10**9
MAX_LINE_LENGTH = 20_000_000  # also of a cell, and in bytes of a text file
MAX_LABEL_LENGTH = 200  # also of any other name
MAX_FILES = 500_000
MAX_IMAGE_BYTES = 500 * 10**6
MAX_PIXELS = 150_000_000
MAX_UNPACKED_BYTES = 50 * 10**9
MAX_EXPANSION = 200
_ALWAYS_UNPACKED_BYTES = 100 * 10**6


def check_limit(count: int, limit: int, what: str, advice: str = "Use a smaller part.") -> None:
    if count > limit:
        raise LinkwiseError(f"The data has {count:,} {what}, and the limit is {limit:,}. {advice}")


def check_size(rows: int, width: int) -> None:
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(width, MAX_VALUES_PER_ROW, "values a row")
    check_limit(rows * width, MAX_VALUES, "values")


def check_table_size(rows: int, columns: int) -> None:
    check_limit(columns, MAX_TABLE_COLUMNS, "columns", "Save wider data as a .npy array.")
    check_size(rows, columns)


def check_unpacked(name: str, packed: int, unpacked: int, limit: int) -> None:
    """For a file of `packed` bytes that holds `unpacked`. A plain file holds its own size."""
    if unpacked > limit:
        raise LinkwiseError(
            f'"{name}" holds more than the limit of {limit / 1e9:g} GB. Use a smaller part.'
        )
    if unpacked > max(_ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise LinkwiseError(
            f'"{name}" unpacks to over {MAX_EXPANSION} times its size, which is the limit. '
            "If you trust it, unpack it yourself."
        )
