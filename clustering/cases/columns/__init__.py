"""What each column holds, judged by its name and its values."""
