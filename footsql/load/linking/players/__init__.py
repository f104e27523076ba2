"""Gives each person one `player_key` in every source. `linker.py` shows the steps."""
