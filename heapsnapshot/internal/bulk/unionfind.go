package bulk

// UnionFind keeps the numbers from 0 up in disjoint sets.
type UnionFind []int

// NewUnionFind starts with n sets of one.
func NewUnionFind(n int) UnionFind {
	parent := make(UnionFind, n)
	for i := range parent {
		parent[i] = i
	}
	return parent
}

// Find is the lowest member of i's set.
func (u UnionFind) Find(i int) int {
	for u[i] != i {
		u[i] = u[u[i]]
		i = u[i]
	}
	return i
}

// Union makes one set of those of i and j.
func (u UnionFind) Union(i, j int) {
	a, b := u.Find(i), u.Find(j)
	u[max(a, b)] = min(a, b)
}
