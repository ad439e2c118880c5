"""mlpack's Python bindings."""

from collections.abc import Iterator
from typing import Any

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.objective import Weights
from benchmarks.peers.common import MAX_ITER, class_codes, require_dense
from benchmarks.tasks import Entrant, Fitted, Unable

NAME = PACKAGE = "mlpack"


def _train(binding: str, data: Data, **options: Any) -> Any:
    import mlpack

    return getattr(mlpack, binding)(training=data.X, labels=class_codes(data.y), **options)["output_model"]


def _parameters(model: Any) -> dict[str, Any]:
    return next(iter(model.get_cpp_params().values()))


def perceptron(task: tasks.Perceptron, data: Data) -> Iterator[Entrant]:
    require_dense(data)
    if task.shuffle:
        raise Unable("cannot shuffle")

    def read(model: Any) -> Fitted:
        found = _parameters(model)
        order = found["map"].ravel().argsort()  # it numbers the classes as it meets them
        return Fitted(Weights(found["p"]["weights"][order], found["p"]["biases"].ravel()[order]), task.epochs)

    yield Entrant(
        "(joint rule)", lambda data, _: _train("perceptron", data, max_iterations=task.epochs), read
    )


def logistic(task: tasks.Logistic, data: Data) -> Iterator[Entrant]:
    require_dense(data)
    if task.l1:
        raise Unable("has no L1 penalty")
    if data.n_classes > 2:
        raise Unable("its softmax penalises the intercepts")

    def run(data: Data, tolerance: float) -> Any:
        # It tests the gradient of the summed loss, where the others test that of the mean.
        options = {"lambda_": 1 / task.C, "tolerance": tolerance * len(data.y), "max_iterations": MAX_ITER}
        return _train("logistic_regression_train", data, **options)

    def read(model: Any) -> Fitted:
        found = _parameters(model)["parameters"].ravel()
        return Fitted(Weights(found[None, 1:], found[:1]))

    yield Entrant("", run, read, has_tolerance=True)
