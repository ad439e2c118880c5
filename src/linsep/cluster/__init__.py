"""Maps over row blocks and tasks on Dask."""
