"""What agents do and read: signups, arguments, stances and tasks."""
