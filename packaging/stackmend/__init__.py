"""The launcher behind `python -m stackmend`. The program itself is a native executable."""
