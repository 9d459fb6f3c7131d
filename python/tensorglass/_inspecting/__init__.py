"""The parts of tensorglass.debug."""
