"""One upstream call: its task, its record, the live feed, the websocket, and stored responses."""
