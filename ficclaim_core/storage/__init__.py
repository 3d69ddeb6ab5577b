"""Files written whole, tables, format versions and the disk cache."""
