"""`Project`, the public interface to one project, and the functions behind its methods."""
