"""`packhunt calibrate`: a robot drives a routine behind its supervisor, and is measured."""
