"""The upstream servers of `scripts/faults`. They note each call in a file before they act."""
