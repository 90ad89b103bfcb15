"""Giving each column of a table its role and its kind."""
