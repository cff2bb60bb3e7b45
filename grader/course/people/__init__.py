"""The roster, teams, the staff and their roles, and login links."""
