"""Search by words: from what a person types to the rows that match, and the parts that did."""
