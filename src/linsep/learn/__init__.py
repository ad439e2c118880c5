"""Arrays in, a fit out."""
