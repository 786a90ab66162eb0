"""The web server: its routes, its sign-in, and which screen an address shows."""
