"""One thin file per command: parse, call, hand the result to present."""
