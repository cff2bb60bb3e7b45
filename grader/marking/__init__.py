"""Reads answers and judges them against frozen keys. Plain data in and out; no database."""
