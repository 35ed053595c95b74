"""Rasters of land: GeoTIFF, Esri grids and Zarr, with their place on the Earth."""
