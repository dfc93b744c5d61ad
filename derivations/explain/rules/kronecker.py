"""Kronecker products, entrywise products and vec."""

from derivations.explain.rules.rule import identities

products = identities(
    """
    transpose(kron(X, Y)) = kron(X', Y')                      | transpose of a Kronecker product
    inv(kron(X, Y)) = kron(inv(X), inv(Y))                    | inverse of a Kronecker product
    pinv(kron(X, Y)) = kron(pinv(X), pinv(Y))                 | pseudoinverse of a Kronecker product
    trace(kron(X, Y)) = trace(X) trace(Y)                     | trace of a Kronecker product
    rank(kron(X, Y)) = rank(X) rank(Y)                        | rank of a Kronecker product
    det(kron(X, Y)) = det(X)^rows(Y) det(Y)^rows(X)           | determinant of a Kronecker product
    kron(a, X) = a X                                          | one factor is a scalar
    kron(X, a) = a X                                          | one factor is a scalar
    kron(A, B) = I  if A is I; B is I                         | a Kronecker product of identities
    kron(A, B) = spread(it)                                   | it is linear in each factor
    vec(A) = spread(it)                                       | it is linear in each factor
    hadamard(c A, B) = c hadamard(A, B)                       | it is linear in each factor
    hadamard(A, c B) = c hadamard(A, B)                       | it is linear in each factor
    kron(A, B) kron(C, D) = kron(A C, B D)                    | the mixed-product rule
    kron(A, B) vec(C) = vec(B C A')                           | vec of a product
    kron(u, v) = vec(v u')                                    | both stack the multiples of {v} by the entries of {u}
    vec(A)' vec(B) = trace(A' B)                              | both add the products of like entries
    """,
    reversible=True,
)
