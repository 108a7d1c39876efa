# The readers of compilers' dumps.
