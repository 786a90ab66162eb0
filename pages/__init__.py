"""The app: one file a screen, and the server that shows them."""
