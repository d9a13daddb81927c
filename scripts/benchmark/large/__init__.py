"""The rows that run on a large generated installation."""
