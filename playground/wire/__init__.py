"""Settings and a transcript become a request; the reply's bytes become events, and the events a reply."""
