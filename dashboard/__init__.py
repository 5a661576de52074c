"""The command and the Streamlit pages. Presentation only."""
