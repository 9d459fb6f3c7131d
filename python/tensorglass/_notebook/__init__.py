"""What `tensorglass.notebook` and the magic are made of."""
