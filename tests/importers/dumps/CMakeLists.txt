# Tests of the readers of compilers' dumps.
