"""FicVer for whole books: the model behind plotcheck's default engine."""
