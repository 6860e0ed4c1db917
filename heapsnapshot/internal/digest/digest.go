// Package digest hashes numbers. Analyses let a 64-bit digest stand for a value,
// since two among ten million share one only once in 300,000 heaps.
package digest

// Mix digests a number into what was digested before. The order matters, and for
// one sum no two numbers give the same result.
func Mix(sum, number uint64) uint64 {
	// The odd constants and the shifts are those of SplitMix64, and can all be undone.
	x := (sum+1)*0x9e3779b97f4a7c15 + number
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
