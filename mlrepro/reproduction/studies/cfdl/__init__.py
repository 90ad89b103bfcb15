"""The studies of the CFDL paper."""
