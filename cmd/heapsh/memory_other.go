//go:build !linux

package main

// Other systems have no limit on addresses that is commonly set and enforced.

func hasAddressLimit() bool { return false }

func shrinkThreads() {}
