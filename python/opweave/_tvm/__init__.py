"""Walks TVM's two IRs. Their classes move between releases, so they are told apart by name.

TVM makes a new Python object at each access, whose hash is the address of the one in C++.
"""
