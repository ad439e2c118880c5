"""What every layer uses: errors, safe writing, progress and threads."""
