"""Questions round a route: ways downhill, clearance, the closest cell, and lines of sight."""
