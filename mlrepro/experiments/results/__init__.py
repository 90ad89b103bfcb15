"""What becomes of a comparison's rows: its tables, tests, advice, page and folder."""
