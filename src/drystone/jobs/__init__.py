"""The jobs as users call them, their results, and the rechecking of saved results."""
