"""The debugger's adapter."""
