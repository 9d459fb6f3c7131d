"""Reads logs through the C++ engine, behind `tensorglass.read`."""
