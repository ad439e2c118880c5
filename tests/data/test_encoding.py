import json

import numpy as np
import pytest
from sklearn.preprocessing import PolynomialFeatures

from linsep.base.errors import LinsepError
from linsep.base.threads import limit_threads
from linsep.data.dataset import load_dataset
from linsep.data.encoding import Encoding, fit_encoding
from linsep.data.read import as_table, read_table
from tests.tables import CLEAN, load, save

TRAINING = (
    "id,label,size,code,seen,ok\n1,a,1,01,13/01/1970,yes\n2,b,3,A2,15/01/1970,no\n3,a,8,01,17/01/1970,no\n"
)
ROW = [2, 1, 0, 31, 1]  # size 2, code 01, 1 February 1970, true


def design(encoding, folder, text):
    return encoding.apply(read_table(save(folder, text, "new.csv"))).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "size,code,seen,ok\n2,01,01/02/1970,yes\n",
        "OK;extra;Seen ;CODE;Size\nTRUE;x;1970-02-01;01;2,0\n",
        "9,a,2,01,01/02/1970,1\n",
        "9,2,01,01/02/1970,y\n",
        "2,01,01/02/1970,yes\n",
        '{"size": 2, "code": "01", "seen": "1 Feb 1970", "ok": true}\n',
    ],
)
def test_a_new_file_is_read_by_the_models_columns(text, tmp_path):
    assert design(fit_encoding(load(tmp_path, TRAINING)), tmp_path, text) == [ROW]


def test_missing_cells_are_filled_and_unseen_categories_are_zeros(tmp_path):
    encoding = fit_encoding(load(tmp_path, TRAINING))
    filled = [4, 0, 0, 14, 1 / 3]
    assert design(encoding, tmp_path, "size,code,seen,ok\nNA,B7,,?\n") == [filled]
    assert design(encoding, tmp_path, "size,code,seen,ok\n,,,\n\n2,01,01/02/1970,yes\n,,,\n") == [filled, ROW]
    assert design(encoding, tmp_path, "size,code,seen,ok,label\n,,,,\n2,01,01/02/1970,yes,a\n") == [
        filled,
        ROW,
    ]
    assert design(encoding, tmp_path, "size,code,seen,ok\n") == []


def test_a_model_with_no_header_takes_named_columns_by_position(tmp_path):
    encoding = fit_encoding(load(tmp_path, "a,1.5,2.5\nb,3.5,4.5\n"))
    assert design(encoding, tmp_path, "p,q\n7,8\n") == design(encoding, tmp_path, "7,8\n") == [[7, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("size,seen,ok\n2,01/02/1970,yes\n", "lacks the column 'code'"),
        ("1,2\n", "2 columns to match by position, but the model needs 4"),
        ("size,code,seen,ok\nbig,01,01/02/1970,yes\n", "line 2, column 'size': 'big' is not a finite number"),
    ],
)
def test_a_file_that_does_not_suit_the_model_gets_its_cause(text, message, tmp_path):
    with pytest.raises(LinsepError, match=message):
        design(fit_encoding(load(tmp_path, TRAINING)), tmp_path, text)


def test_one_column_cannot_stand_for_two_that_differ_by_case():
    encoding = fit_encoding(load_dataset({"x": [1.5, 2], "X": [2.5, 1], "label": [0, 1]}))
    with pytest.raises(LinsepError, match="lacks the column 'X'"):
        encoding.apply(as_table({"x": [1]}))


def test_a_pattern_file_of_another_size_is_refused_with_both_sizes(tmp_path):
    gate = read_table(save(tmp_path, "1 1\n\n1\nyes\n\n1 -1\n\n-1\nno\n"))
    with pytest.raises(LinsepError, match=r"has 2 inputs .* trained on 63"):
        fit_encoding(load_dataset("letters")).apply(gate)
    with pytest.raises(LinsepError, match=r"has 63 inputs .* trained on 2"):
        fit_encoding(load_dataset(gate)).apply(read_table("letters"))


def test_fills_and_levels_come_from_the_training_rows_only():
    dataset = load_dataset({"x": [1, 3, None, 100], "site": ["p", "q", "p", "r"], "label": [0, 1, 0, 1]})
    encoding = fit_encoding(dataset, np.arange(3))
    assert encoding.apply(dataset.table).tolist() == [[1, 1, 0], [3, 0, 1], [2, 1, 0], [100, 0, 0]]
    assert np.isnan(dataset.table.numbers("x")[2])


def test_spellings_share_a_level_and_rare_values_are_pooled():
    sites = ["Bad Ems", "bad\xa0ems ", "Bad Ems", "Ulm", "?", ""] * 100 + ["Aue", "Hof"]
    encoding = fit_encoding(load_dataset({"site": sites, "label": [0, 1] * 301}))
    assert encoding.names == ("site=(missing)", "site=Bad Ems", "site=Ulm", "site=(other)")
    new = as_table({"site": [None, "BAD EMS", "ulm", "Hof", "Jena", "n/a"]})
    assert encoding.apply(new).argmax(axis=1).tolist() == [0, 1, 2, 3, 3, 0]


def test_genotypes_keep_their_case():
    encoding = fit_encoding(load_dataset({"gene": ["AA", "Aa", "aa"] * 2, "label": [0, 1] * 3}))
    assert encoding.apply(as_table({"gene": ["AA", "Aa", "aa"]})).tolist() == np.eye(3).tolist()


def test_many_levels_give_a_sparse_design_with_the_same_values():
    towns, x = np.arange(12_000) % 600, np.linspace(-1, 1, 12_000)
    dataset = load_dataset({"town": [f"t{town:03}" for town in towns], "x": x, "label": towns % 2})
    X = fit_encoding(dataset).apply(dataset.table.take(np.arange(0, 12_000, 7)))
    assert X.format == "csr"
    assert np.array_equal(X.toarray(), np.column_stack([np.eye(600)[towns[::7]], x[::7]]))


def test_logs_suit_columns_with_no_negatives_and_are_defined_everywhere():
    dataset = load_dataset({"mass": [0, 4, 20], "signed": [-1, 2, 3], "flag": [0, 1, 1], "label": [0, 1, 1]})
    encoding = fit_encoding(dataset, log=True)
    assert encoding.names == ("ln(mass)", "signed", "flag")
    new = as_table({"mass": [-5, 0, 4, None], "signed": [-7] * 4, "flag": [0] * 4})
    assert np.array_equal(encoding.apply(new), np.transpose([np.log([2, 2, 4, 8]), [-7] * 4, [0] * 4]))


def test_degree_2_agrees_with_scikit_learn():
    X = np.random.default_rng(0).normal(size=(30, 3))
    dataset = load_dataset({"p": X[:, 0], "q": X[:, 1], "r": X[:, 2], "label": [0, 1] * 15})
    encoding = fit_encoding(dataset, degree=2)
    assert encoding.names[3:6] == ("p²", "p × q", "p × r")
    assert np.array_equal(
        encoding.apply(dataset.table), PolynomialFeatures(include_bias=False).fit_transform(X)
    )


def test_degree_2_centres_far_columns_and_crosses_categories():
    dataset = load_dataset({"year": [1999, 2000, 2001, 2000], "label": [0, 1, 0, 1]})
    encoding = fit_encoding(dataset, degree=2)
    assert encoding.names[1] == "(year - 2000)²"
    assert encoding.apply(dataset.table)[:, 1].tolist() == [1, 0, 1, 0]
    xor = load_dataset({"p": list("uuvv"), "q": list("uvuv"), "label": [0, 1, 1, 0]})
    assert fit_encoding(xor, degree=2).apply(xor.table)[:, 4:].tolist() == np.eye(4).tolist()


def test_too_many_products_are_refused():
    dataset = load_dataset({**{f"x{j}": [0.5, j] for j in range(200)}, "label": [0, 1]})
    with pytest.raises(LinsepError, match="20,100 squares and products is past the limit"):
        fit_encoding(dataset, degree=2)


def test_clean_numbers_are_not_copied_and_threads_change_nothing():
    X = np.random.default_rng(0).normal(size=(100_000, 4))
    data = {**{f"x{j}": X[:, j] for j in range(4)}, "label": X[:, 0] > 0}
    dataset = load_dataset(data)
    encoding = fit_encoding(dataset)
    with limit_threads(1):
        assert fit_encoding(load_dataset(data)) == encoding
    assert encoding.apply(dataset.table) is dataset.table.matrix
    assert np.array_equal(dataset.table.matrix, X) and dataset.table.matrix.flags.c_contiguous


def test_json_gives_the_encoding_back_and_any_damage_is_our_own_error(tmp_path):
    dataset = load(tmp_path, CLEAN)
    encoding = fit_encoding(dataset, log=True, degree=2)
    saved = json.dumps(encoding.to_json())
    assert Encoding.from_json(json.loads(saved)) == encoding
    for path in [
        ("columns",),
        ("columns", 0, "fill"),
        ("columns", 1, "log_floor"),
        ("columns", 2, "slots"),
        ("products", 0, 1),
        ("degree",),
    ]:
        for junk in ("text", -1, {"k": 99}, float("nan")):
            if (path[-1], junk) == ("fill", -1):
                continue
            value = parent = json.loads(saved)
            for step in path[:-1]:
                parent = parent[step]
            parent[path[-1]] = junk
            with pytest.raises(LinsepError, match="damaged"):
                Encoding.from_json(value)


def test_products_are_centred_alike_when_the_levels_make_a_sparse_design(monkeypatch):
    table = {"year": 2000 + np.linspace(0, 10, 200), "site": list("abcdefghij") * 20, "label": [0, 1] * 100}
    dataset = load_dataset(table)
    dense = fit_encoding(dataset, degree=2)
    monkeypatch.setattr("linsep.data.encoding._MOST_DENSE_CELLS", 0)
    assert fit_encoding(dataset, degree=2) == dense and dense.products[0].left_centre == 2005


def test_the_folds_of_a_sparse_table_share_an_encoding_only_of_the_same_features(tmp_path):
    dataset = load_dataset(save(tmp_path, "0 1:1 2:2\n1 1:3 3:4\n0 2:5\n1 3:6\n", "rows.svm"))
    whole, fold = fit_encoding(dataset), dataset.take([1, 2])
    assert fit_encoding(fold) is whole
    assert whole.apply(fold.table).toarray().tolist() == [[3, 0, 4], [0, 5, 0]]
    fewer = fit_encoding(fold.with_features(["feature_3", "feature_1"]))
    assert fewer.apply(fold.table).toarray().tolist() == [[4, 3], [0, 0]]
    assert len(fit_encoding(fold, degree=2).names) == 9 and fit_encoding(dataset) == whole
