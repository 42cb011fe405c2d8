"""Keys and custom endpoints: the catalog as this installation has set it up."""
