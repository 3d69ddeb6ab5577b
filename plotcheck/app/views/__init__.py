"""The pages and requests of the app, one module for each part of the work."""
