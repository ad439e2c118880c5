"""The shortest pandas and scikit-learn script that applies a saved model to a file."""

import pickle
import sys
from pathlib import Path

import pandas as pd

model = pickle.loads(Path("model.pickle").read_bytes())
print("prediction", *model.predict(pd.read_csv(sys.argv[1])[model.feature_names_in_]), sep="\n")
