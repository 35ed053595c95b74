"""Pictures for people: mazes, routes, heat maps and flows."""
