"""The neural phone recognizer. `network/` and `training/` need torch, and only `fit` loads them."""
