"""Says why a question is asked."""


def rows_at_stake(rows: int) -> str:
    rounded = round(rows, 2 - len(str(rows)))
    return f"About {rounded:,} rows depend on this." if rows > 2 else "This settles a border."
