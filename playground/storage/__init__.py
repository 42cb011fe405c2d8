"""The column types that the apps share."""
