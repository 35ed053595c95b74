"""Search a terrain a block at a time, keeping only the blocks' edges between visits."""
