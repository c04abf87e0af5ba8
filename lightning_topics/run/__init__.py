"""What a run holds: its stored parts, its edits, its notes, its tables and its folder."""
