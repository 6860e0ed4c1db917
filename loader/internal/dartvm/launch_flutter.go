package dartvm

import (
	"errors"
	"regexp"
	"slices"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// FlutterLaunch starts Flutter's tool, which builds the app, starts it on a device and prints the URL of its service.
type FlutterLaunch struct{ *target.Announcement }

// NewFlutterLaunch takes the arguments of the tool.
func NewFlutterLaunch(arguments []string) (target.Launch, error) {
	switch {
	case !slices.Contains(arguments, "run") && !slices.Contains(arguments, "attach"):
		return nil, errors.New("of flutter's commands, only run and attach tell where the app is; write: flutter run")
	case slices.Contains(arguments, "--release"):
		return nil, errors.New("a release build has no VM service; leave out --release, or use --profile")
	}
	return FlutterLaunch{target.NewAnnouncement()}, nil
}

// Flags implements target.Launch. The tool's option for a file with the URL does not serve: attach lacks it.
func (FlutterLaunch) Flags() []string { return nil }

// IsTool implements target.Launch.
func (FlutterLaunch) IsTool() bool { return true }

// The tool says it in a sentence, which may follow a time with --verbose, or as an event with --machine.
var flutterURL = regexp.MustCompile(`^(?:\[[^\]]*\] )?(?:A Dart VM Service|An Observatory debugger and profiler) on .* is available at: (\S+)` +
	`|^\[\{"event":"app\.debugPort".*"wsUri":"([^"]+)"`)

// Hear implements target.Launch.
func (l FlutterLaunch) Hear(line string) bool {
	if match := flutterURL.FindStringSubmatch(line); match != nil {
		l.Announce(match[1] + match[2])
	}
	return false
}

// Close implements target.Launch.
func (FlutterLaunch) Close() {}
