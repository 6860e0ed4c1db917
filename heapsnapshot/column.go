package heapsnapshot

// narrowColumn stores numbers in 16 bits, and the rare larger ones in a map.
// Class ids and sizes nearly always fit, which halves two columns.
type narrowColumn struct {
	narrow []uint16
	wide   map[ObjectID]int64
}

const isWide = 1<<16 - 1

func (c *narrowColumn) at(o ObjectID) int64 {
	if n := c.narrow[o]; n != isWide {
		return int64(n)
	}
	return c.wide[o]
}

func (c *narrowColumn) set(o ObjectID, n int64) {
	if n < isWide {
		c.narrow[o] = uint16(n)
		return
	}
	c.narrow[o] = isWide
	c.wide[o] = n
}
