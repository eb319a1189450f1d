"""The classroom notebooks, shipped in the wheel as linclass.lessons."""
