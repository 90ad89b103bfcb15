"""One column of tags, as labels.

A cell shows its own items, in one of the `dialects`, or is `typed` with a separator. Pieces that
make one choice of a form are joined again (`choices`), and items that say yes or no to a label
are read as such (`flags`).
"""

from mlrepro.datasets.columns.tags.labelling import read_tags
