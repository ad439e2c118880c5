"""The shortest pandas and scikit-learn script that trains, scores and saves a perceptron."""

import pickle
import sys
from pathlib import Path

import pandas as pd
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split

table = pd.read_csv(sys.argv[1])
X, X_test, y, y_test = train_test_split(table.iloc[:, :-1], table.iloc[:, -1], test_size=0.2, random_state=0)
model = Perceptron().fit(X, y)
print(model.score(X_test, y_test))
Path("model.pickle").write_bytes(pickle.dumps(model))
