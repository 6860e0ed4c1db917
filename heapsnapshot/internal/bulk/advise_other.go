//go:build !linux

package bulk

func preferHugePages([]byte) {}

func dropPages([]byte) {}
