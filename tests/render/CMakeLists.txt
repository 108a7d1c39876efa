# Tests of render.
