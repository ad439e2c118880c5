"""A trained model: prediction, the file format and exports."""
