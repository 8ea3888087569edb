"""What is said of an analysis.

``vocabulary`` has the terms and the forms of numbers, ``sentences`` the statements that every view
shares, and ``terminal`` the layout of plain text. ``summary``, ``explanation`` with ``marks``, and
``methods_paragraph`` each write one text.
"""
