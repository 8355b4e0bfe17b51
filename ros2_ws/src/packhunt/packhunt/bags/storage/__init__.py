"""One reader for each file format. Each goes front to back, so none needs an index or an end."""
