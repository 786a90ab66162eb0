"""What the screens share. `web/` holds the parts that run in the browser."""
