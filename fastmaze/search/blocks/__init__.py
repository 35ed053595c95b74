"""Search a terrain a block at a time, needing only the blocks' edges between visits."""
