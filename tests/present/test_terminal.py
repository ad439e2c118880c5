import json

import numpy as np

from linsep.present.terminal import print_json


def test_json_is_the_standard_librarys_with_plain_and_finite_numbers(capsys):
    plain = {"é\n": [1, 2.5e-9, True, None, "\ud800", [], {}, (0, {"a": -0.0})], 3: {None: False}}
    print_json(plain | {"arrays": [np.array([[1.5, np.nan]]), np.int8(3), np.True_, np.float64("inf")]})
    expected = plain | {"arrays": [[[1.5, None]], 3, True, None]}
    assert capsys.readouterr().out == json.dumps(expected, indent=2) + "\n"
