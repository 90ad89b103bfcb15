from . import tables as tables, verdicts as verdicts
from .published import (
    BLOG_COLUMNS as BLOG_COLUMNS,
    VARIANT_OF as VARIANT_OF,
    best_of_28 as best_of_28,
    published_by as published_by,
    published_mlbtc as published_mlbtc,
)
from .store import load_counts as load_counts, load_results as load_results
from .studies import (
    ABLATIONS as ABLATIONS,
    CFDL_METHODS as CFDL_METHODS,
    FLAT as FLAT,
    LEFT_OUT as LEFT_OUT,
    MATCHED as MATCHED,
    MISREAD as MISREAD,
    PARAMETER_SETS as PARAMETER_SETS,
    SMALL_STANDARD_SETS as SMALL_STANDARD_SETS,
    STANDARD_SETS as STANDARD_SETS,
    STOPPING as STOPPING,
    UNSAID_SETTINGS as UNSAID_SETTINGS,
)
from .tables import (
    TITLES as TITLES,
    dataset_statistics as dataset_statistics,
    introduce as introduce,
    rows_of as rows_of,
    with_setting as with_setting,
)
