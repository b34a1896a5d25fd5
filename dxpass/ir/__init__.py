"""The IR: types, values, instructions, modules, and how to build, check and print them."""
