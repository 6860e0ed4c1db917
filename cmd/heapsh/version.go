package main

import (
	"runtime"
	"runtime/debug"
)

// release is set by the linker in release archives.
var release string

// version is that of the release or, for any other build, what Go recorded about its source.
func version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok && name == "" && info.Main.Version != "(devel)" {
		name = info.Main.Version
	}
	if name == "" {
		name = "(development build)"
	}
	return name + " " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
}
