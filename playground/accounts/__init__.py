"""Sign-in and members. There is no open mode."""
