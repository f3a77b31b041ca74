"""Find the secrets in names, addresses, commands and free text. `masking` hides what is found here."""
