// Package attach picks the runtime of a live program: by what answers at a URL, or by a command's name.
package attach

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heapsh/heapsh/loader/internal/daemons"
	"github.com/heapsh/heapsh/loader/internal/dartvm"
	"github.com/heapsh/heapsh/loader/internal/dial"
	"github.com/heapsh/heapsh/loader/internal/inspector"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// To connects to the program at a URL, as a user pastes it.
func To(ctx context.Context, pasted string, options target.Options) (target.Target, error) {
	address, err := vmservice.ParseAddress(pasted)
	if err != nil {
		return nil, err
	}
	location, err := url.Parse(strings.TrimRight(dial.FindURL(pasted), ".,"))
	// Only a Dart VM's token ends in "=". A link to Dart's DevTools has its URL after one, too.
	if err != nil || strings.Contains(location.Path+location.RawQuery+location.Fragment, "=") {
		return toDart(ctx, address, options)
	}
	if strings.Contains(location.Path, "*") {
		return nil, errors.New("the id in this URL is hidden, as it is in the history; paste the URL again")
	}
	patience := min(options.Timeout, dial.HandshakeTimeout)
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	entry, err := inspector.Find(asking, location, options.Tab)
	isSilent := asking.Err() != nil
	if errors.Is(err, inspector.ErrUnlisted) {
		allowing, cancel := context.WithTimeout(ctx, options.Timeout)
		defer cancel()
		entry, err = inspector.FindInBrowser(allowing, location, options.Tab)
	}
	switch {
	case ctx.Err() != nil:
		entry.Release()
		return nil, ctx.Err()
	case isSilent:
		return nil, fmt.Errorf("%s did not answer within %v; check that the port is that of the VM service or the inspector, "+
			"that it is forwarded from the device, and that the app is not suspended", location.Host, patience)
	case errors.Is(err, inspector.ErrNoInspector):
		return toDart(ctx, address, options)
	case err != nil:
		return nil, err
	case options.Isolate != "":
		entry.Release()
		return nil, errors.New("--isolate is for a Dart VM, and this is V8's inspector; pick a tab with --target")
	}
	return orNil(inspector.Open(ctx, entry, options))
}

// toDart connects to a Dart VM, or to one that a Dart Tooling Daemon knows. Their URLs look alike.
func toDart(ctx context.Context, address vmservice.Address, options target.Options) (target.Target, error) {
	vm, err := dartvm.Open(ctx, address, options)
	if vmservice.IsUnknownMethod(err) {
		if apps, noDaemon := daemons.Ask(ctx, address, ""); noDaemon == nil {
			vm, err = openOneOf(ctx, apps, options)
		}
	}
	if err == nil && options.Tab != "" {
		_ = vm.Close() // nothing has been changed yet
		return nil, errors.New("--target is for V8's inspector, and this is a Dart VM; pick an isolate with --isolate")
	}
	return orNil(vm, err)
}

func openOneOf(ctx context.Context, apps []daemons.App, options target.Options) (*dartvm.VM, error) {
	if len(apps) == 0 {
		return nil, errors.New("this is a Dart Tooling Daemon, and it knows no running app; start yours, or give the URL of its VM service")
	}
	app, err := daemons.Pick(apps, options.Choose)
	if err != nil {
		return nil, err
	}
	address, err := vmservice.ParseAddress(app.URL)
	if err != nil {
		return nil, err
	}
	return dartvm.Open(ctx, address, options)
}

// orNil keeps a nil pointer from becoming an interface that is not nil.
func orNil[T target.Target](opened T, err error) (target.Target, error) {
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// launchers are the commands that people try first. They must not run with another program's flags.
var launchers = []string{"npm", "npx", "pnpm", "yarn", "nodemon"}

// NewLaunch takes any command for dart that is not named like Node or Flutter's tool.
func NewLaunch(command []string, timeout time.Duration) (target.Launch, error) {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(command[0]), filepath.Ext(command[0])))
	switch {
	case name == "flutter", name == "fvm" && slices.Contains(command, "flutter"):
		return dartvm.NewFlutterLaunch(command[1:])
	case slices.Contains(launchers, name):
		return nil, fmt.Errorf("%s starts the program in a process of its own, which heapsh cannot hold. Start it yourself and give its URL, "+
			"or write the command like: dart app.dart, or: node app.js", name)
	case strings.HasPrefix(name, "node"):
		return inspector.NewLaunch(), nil
	}
	return dartvm.NewLaunch(timeout)
}
