"""What `packhunt doctor` makes of what it sees. `nodes/doctor.py` does the looking."""
