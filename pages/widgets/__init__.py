"""The Streamlit pieces that the screens are built from."""
