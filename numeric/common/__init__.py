"""What every method takes in and gives back: checked inputs, arguments, printed tables, progress."""
