"""What any test may need: programs, the command line, the manual and the first release."""
