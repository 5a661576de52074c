"""Results as files and as map layers."""
