"""Serves a study's web page on loopback."""

from igda.server.listening import serve

__all__ = ["serve"]
