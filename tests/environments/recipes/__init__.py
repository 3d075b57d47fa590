"""How an environment is built. What is built, and what is expected of it, is in `cases`."""
