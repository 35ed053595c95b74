"""The steps that build a `Router` and answer from it.

`forest` strips the dead ends, which leaves the *core*. `corners` finds the cells of the core where
routes bend, `graph` joins them, `contract` ranks them and `hierarchy` keeps the result. `query`
finds a route's length and plan, and `draw` writes its cells.
"""
