"""The roster, and login links."""
