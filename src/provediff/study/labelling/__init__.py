"""Shows findings without their authors, and keeps what each labeller makes of them."""
