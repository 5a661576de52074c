"""From labelled points to what users see of clusters: sizes, outlines and quality."""
