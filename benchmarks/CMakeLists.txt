# Microbenchmarks.
