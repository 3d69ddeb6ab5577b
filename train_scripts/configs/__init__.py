"""Accelerate configs, from one GPU to several machines."""
