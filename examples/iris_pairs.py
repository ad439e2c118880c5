"""Experiment 1: a perceptron for each class pair and feature pair, by a course's protocol and by default.

python examples/iris_pairs.py [FOLDER [FISH_CSV]]
"""

import sys
from dataclasses import replace
from pathlib import Path

from linsep.data.dataset import load_dataset
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.present.pair_plots import pair_figures
from linsep.studies.pair_data import PairsPlan
from linsep.studies.pairs import pairs_study

course_rule = PerceptronSettings(rule="sign", max_iter=15, shuffle=False, keep="last", tol=None, seed=42)
course = PairsPlan(course_rule, stratify=False)  # the rows of train_test_split(random_state=42)
default = replace(course, settings=PerceptronSettings(seed=42))

studies = [pairs_study(load_dataset("iris"), plan) for plan in (course, default)]
print(f"{'':52}course      defaults\n{'':52}train test  train test")
for cell in studies[0].cells:
    classes, features = " / ".join(studies[0].class_names(cell)), ", ".join(studies[0].feature_names(cell))
    scores = (f"{study.train[cell][0]:.2f}  {study.test[cell][0]:.2f}" for study in studies)
    print(f"{classes:24}{features:28}{'  '.join(scores)}")
print(f"{'mean':52}" + " ".join(f"{study.train.mean():.3f} {study.test.mean():.3f}" for study in studies))
dict(pair_figures(studies[0], {}))["boundaries"].savefig(Path(*sys.argv[1:2], "iris-pairs.png"), dpi=65)

if len(sys.argv) > 2:
    fish = load_dataset(sys.argv[2], target="Species")
    for name, plan in (("course", course), ("defaults", default)):
        study = pairs_study(fish, replace(plan, top=3))
        features = ", ".join(feature.name for feature in study.data.features)
        print(f"Fish on {features}, {name}: train {study.train.mean():.2f}, test {study.test.mean():.2f}")
