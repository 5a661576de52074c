"""The controls that say how an input is read: its questions, its columns and its conventions."""
