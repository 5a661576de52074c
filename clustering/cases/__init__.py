"""Case records: reading, locating, auditing and filtering."""
