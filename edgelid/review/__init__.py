"""Makes the page on which a person hears transmissions and labels them."""
