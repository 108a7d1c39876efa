# Tests of importers.
