"""The Model Context Protocol at `/mcp`: tools that translate to the resolvers."""

from rostra.mcp.endpoint import Endpoint

__all__ = ["Endpoint"]
