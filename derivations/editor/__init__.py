"""`regproof lsp`: the workspace, behind the Language Server Protocol."""
