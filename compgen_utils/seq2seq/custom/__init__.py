"""A reader's own `nn.Module`. `book/models.md` describes what it must do."""
