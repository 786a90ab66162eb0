"""The app. Each file here is one screen, and `server/navigation.py` lists them."""
