"""Exact topology: polygons to diagrams, and diagrams to names."""
