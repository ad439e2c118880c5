import numpy as np
import pytest
from scipy import sparse

from linsep.learn.perceptron import compiling, nets
from linsep.learn.perceptron.fit import fit_perceptron
from linsep.learn.perceptron.settings import PerceptronSettings


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_the_fit_that_compiles_meanwhile_has_the_types_of_a_real_one(store, monkeypatch):
    run_epochs, signatures = nets.run_epochs, []

    def noted(*arguments):
        signatures.append([run_epochs.typeof_pyval(argument) for argument in arguments])
        run_epochs(*arguments)

    monkeypatch.setattr(nets, "run_epochs", noted)
    X = store(np.eye(8))
    index = X.indices.dtype.name if sparse.issparse(X) else None
    exec(compiling._TINY_FIT.format(classes=2, index=index), {})
    fit_perceptron(X, np.arange(8) % 2, 2, PerceptronSettings())
    assert signatures[0] == signatures[-1]
