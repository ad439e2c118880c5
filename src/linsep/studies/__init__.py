"""Whole jobs on a data set. They return frozen records, and never print or draw."""
