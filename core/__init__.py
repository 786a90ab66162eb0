"""Everything but the screens. Nothing here imports Streamlit."""
