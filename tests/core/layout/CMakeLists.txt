# Tests of core/layout.
