"""Published figures, their analysis, and the tables and plots that present the results."""
