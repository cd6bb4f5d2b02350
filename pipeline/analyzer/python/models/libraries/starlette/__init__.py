"""Routing only: enough to find the MCP endpoint of an application."""
