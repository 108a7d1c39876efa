# Tests of cuda.
