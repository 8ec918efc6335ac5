"""Training: recipes, the data that they select, and the driver that fits each stage."""
