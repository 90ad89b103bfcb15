"""The two papers: our studies of them, the stored results, and the verdicts."""
