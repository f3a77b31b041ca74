"""Which agent gets which instructions, skills, servers and plugins, at a glance."""
