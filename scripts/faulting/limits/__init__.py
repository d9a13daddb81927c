"""Input past each limit, from clients and from servers."""
