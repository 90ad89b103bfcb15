"""Executing the notebooks with papermill, into files that are the same from run to run."""
