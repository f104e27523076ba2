"""One client's state: its transaction, settings, prepared statements and cursors."""
