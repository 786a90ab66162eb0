"""The public calls of `Project`, by subject. It inherits them all.

They check their arguments. Work of more than a few lines is in the modules of the package above.
"""
