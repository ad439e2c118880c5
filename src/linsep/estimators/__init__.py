"""The scikit-learn face of the learners."""
