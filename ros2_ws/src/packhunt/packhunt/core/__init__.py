"""What every other folder builds on: messages, shapes, errors and compiled code."""
