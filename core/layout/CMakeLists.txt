# The layered layout.
