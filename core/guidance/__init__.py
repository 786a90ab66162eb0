"""What the answers mean, and what to ask next. Arrays in, arrays out."""
