"""From options to a receipt."""
