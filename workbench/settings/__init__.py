"""Settings as each agent sees them: rows from its schema, layers merged by its rules."""
