"""The roster, and how its people sign in."""
