"""A project's folder: one SQLite database, and files that never change once written.

Any process or thread may append to the answer log and change the settings. Only the holder of
the refinement lock runs a job and adds a version, and only the holder of the map lock adds a map
to a published version. The operating system releases both locks when their holder dies.

A write that has returned is on disk. A version's file is complete before the database names it,
so a crash leaves the last version in place. Nothing here is ever pickled.
"""
