# The importers.
