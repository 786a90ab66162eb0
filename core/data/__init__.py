"""Files to rows to features."""
