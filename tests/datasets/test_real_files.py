"""Files written by other people's tools, in the folder MLREPRO_FORMATS."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from mlrepro.datasets import describe, read_dataset, read_like

OPTIONS = {
    "v73_corel5k.mat": {"variables": "xt,yt,xs,ys"},
    "csv_music_labels_first.csv": {"labels": 6},
    "mulan_solarflare_crlf.arff": {"labels": -3},
}
REFUSALS = {
    "meka_music_missing_labels.arff": "is missing in line 84",
    "meka_thyroid_multiclass.arff": "'NEG' in line 42.*multi-class",
    "mulan_solarflare_crlf.arff": "'c-class' is '2' in line 131.*count",
    "weka_string_date.arff": "does not say which columns are labels",
}


def test_every_file_is_read_as_expected_or_refused_for_its_reason(formats_folder):
    for expected in pd.read_csv(formats_folder / "expected.csv").itertuples():
        path, options = formats_folder / expected.file, OPTIONS.get(expected.file, {})
        if expected.file in REFUSALS:
            with pytest.raises(ValueError, match=REFUSALS[expected.file]):
                read_dataset(path, **options)
            continue
        found = describe(read_dataset(path, **options))
        for key in ("rows", "features", "labels", "cardinality"):
            assert found[key] == pytest.approx(getattr(expected, key), abs=5e-5), (path.name, key)


def test_missing_features_stay_missing(formats_folder):
    assert np.isnan(read_dataset(formats_folder / "mulan_hierarchical.arff").X).sum() == 1463


def test_rows_with_unknown_labels_can_still_be_labelled(formats_folder):
    train = read_dataset(formats_folder / "meka_music.arff")
    new = read_like(train, formats_folder / "meka_music_missing_labels.arff", labelled=False)
    assert np.array_equal(new.X, train.X)


def test_libsvm_values_agree_with_scikit_learn(formats_folder):
    path = formats_folder / "libsvm_yeast_test.txt"
    X, labels = load_svmlight_file(path, multilabel=True)
    data = read_dataset(path)
    assert (sparse.csr_array(X) != data.X).nnz == 0
    assert [tuple(np.flatnonzero(row)) for row in data.Y] == labels
