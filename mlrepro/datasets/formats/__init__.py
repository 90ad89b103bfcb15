"""A reader for each file format, and the table of cells that they all return."""
