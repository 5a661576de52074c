"""From a file's bytes to tables, with a module per format. `detect.find_sheets` is the way in."""
