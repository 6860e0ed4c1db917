//go:build !linux

package bulk

func preferHugePages([]byte) {}

func mapPages([]byte) {}

func dropPages([]byte) {}
