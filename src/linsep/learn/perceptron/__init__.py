"""The perceptron rules."""
