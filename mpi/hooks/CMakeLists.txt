# The compiler's load and store hooks.
