"""What the trainers of EviGenerate's models share."""
