"""What can be trained, and with which settings. Every value is checked here, once."""
