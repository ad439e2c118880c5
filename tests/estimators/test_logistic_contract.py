from sklearn.utils.estimator_checks import parametrize_with_checks

from linsep import LogisticRegression, LogisticRegressionCV


@parametrize_with_checks(
    [
        LogisticRegression(),
        LogisticRegression(l1_ratio=0.5, multiclass="ovr"),
        LogisticRegressionCV(Cs=3, cv=2),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
