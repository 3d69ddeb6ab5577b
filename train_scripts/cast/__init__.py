"""Trains the rankers that tell who is who, on LitBank."""
