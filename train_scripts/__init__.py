"""The training loop and its Accelerate entry points."""
