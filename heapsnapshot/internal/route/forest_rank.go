package route

import hs "github.com/heapsh/heapsh/heapsnapshot"

// Rank orders roots by how much they tell a programmer.
type Rank uint8

// The ranks, the most telling first.
const (
	RankAppStatic Rank = iota
	RankStatic
	RankAppLocal
	RankLocal
	RankHandle
	RankTable
	RankDebugger
	ranks
)

// RankOf is the rank of a link from Root.
func RankOf(root hs.Link) Rank {
	switch root.Kind {
	case hs.LinkStatic:
		if root.App {
			return RankAppStatic
		}
		return RankStatic
	case hs.LinkLocal:
		if root.Unmarked {
			return RankHandle
		}
		if root.App {
			return RankAppLocal
		}
		return RankLocal
	case hs.LinkHandle:
		return RankHandle
	case hs.LinkDebugger:
		return RankDebugger
	default:
		return RankTable
	}
}
