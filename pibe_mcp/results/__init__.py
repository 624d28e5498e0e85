"""What the use cases answer, as data. The presenter words it, and the page's types are generated from it.

Refs are text, such as c12. A field whose default is None is left out of the facts while it is None.
"""
