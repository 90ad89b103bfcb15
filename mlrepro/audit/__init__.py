"""Can a published table be true?

`printed_tables` reads it, with `metric_names` and `printed_numbers`. `checking` holds each row
against the bounds in `rules`, some of which need the `facts` of the data set.
"""
