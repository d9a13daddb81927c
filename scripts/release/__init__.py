"""The parts of `scripts/package` and `scripts/quick-start`."""
