"""Takes vectors, structs and wide integers apart."""
