"""Arithmetic and linear algebra in GF(2^m)."""


class Field:
    def __init__(self, polynomial):
        self.bits = polynomial.bit_length() - 1
        self.size, self.powers = 1 << self.bits, [1]
        while len(self.powers) < self.size - 1:
            doubled = self.powers[-1] << 1
            self.powers.append(doubled ^ polynomial if doubled >= self.size else doubled)
        logs = [self.powers.index(a) for a in range(1, self.size)]
        self.times = [[0] * self.size] + [[0, *(self.alpha(a + b) for b in logs)] for a in logs]
        self.inverse = [None, *(self.alpha(-a) for a in logs)]

    def alpha(self, exponent):
        return self.powers[exponent % (self.size - 1)]

    def dot(self, left, right):
        total, times = 0, self.times
        for a, b in zip(left, right, strict=True):
            total ^= times[a][b]
        return total

    def add_multiple(self, vector, factor, other):
        scaled = self.times[factor]
        return [a ^ scaled[b] for a, b in zip(vector, other, strict=True)]

    def relations(self, vectors):
        """A basis of the coefficient lists that combine `vectors` to zero.

        Each list's last coefficient that is not 0 is 1.
        """
        pivots, found = [], []
        for index, vector in enumerate(vectors):
            width, row = len(vector), [*vector, *[0] * len(vectors)]
            row[width + index] = 1
            for place, pivot in pivots:
                if row[place]:
                    row = self.add_multiple(row, row[place], pivot)
            place = next((k for k in range(width) if row[k]), None)
            if place is None:
                found.append(row[width:])
            else:
                scaled = self.times[self.inverse[row[place]]]
                pivots.append((place, [scaled[a] for a in row]))
        return found

    def solve(self, vectors, target):
        """Coefficients that combine `vectors` to `target`, or None."""
        found = self.relations([*vectors, target])
        return found[-1][:-1] if found and found[-1][-1] else None
