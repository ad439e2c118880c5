"""Separability proofs and the best possible line."""
