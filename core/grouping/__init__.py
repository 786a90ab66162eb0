"""From evidence to groups, by way of regions. Arrays go in, and arrays come out."""
