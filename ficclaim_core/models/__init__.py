"""Pretrained models: loading, devices and cached batches."""
