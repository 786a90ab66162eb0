"""The default method, which trains towards the grouping that the answers make likeliest."""
