"""`python -m packhunt`, which is what the launch files start."""

from packhunt.cli import main

main()
