"""Dask: another place to keep blocks and to run tasks. Scheduling, transport and retries are Dask's own."""
