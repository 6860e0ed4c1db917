package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/heapsh/heapsh/loader/internal/daemons"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// App is a running Dart or Flutter app that one of the user's Dart Tooling Daemons knows.
type App = daemons.App

// Choose asks the user to pick one of several things, and returns its index.
type Choose = target.Choose

// Apps lists the running apps. silent counts the daemons that did not answer, and may know more.
func Apps(ctx context.Context) (apps []App, silent int) { return daemons.List(ctx) }

// HowToBeFound says what to do if no app is known.
const HowToBeFound = "Start it with flutter run, from an IDE, or with dart run --observe. For an older SDK, Node or Chrome, give the URL"

// FindApp is the running app that has a name or a port, or for "" any. Of several, choose
// picks one. It is nil where nobody can be asked.
func FindApp(ctx context.Context, nameOrPort string, choose Choose) (App, error) {
	apps, silent := Apps(ctx)
	if nameOrPort != "" {
		apps = slices.DeleteFunc(apps, func(app App) bool { return app.Name != nameOrPort && app.Port != nameOrPort })
	}
	switch {
	case ctx.Err() != nil:
		return App{}, ctx.Err()
	case silent > 0 && nameOrPort == "":
		// The one app that is known need not be the one that is meant.
		return App{}, errors.New("a Dart Tooling Daemon does not answer, so it is not known which apps are running; give the URL of yours, or a name from heapsh apps")
	case len(apps) > 0:
		return daemons.Pick(apps, choose)
	case nameOrPort != "":
		return App{}, fmt.Errorf("%w. Nor is it the name or the port of a running app, as heapsh apps lists them", vmservice.ErrNoURL)
	}
	return App{}, errors.New("no URL is given, and no running app was found. " + HowToBeFound)
}
