"""The linear discriminant: class means and one shared covariance."""
