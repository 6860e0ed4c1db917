// Package daemons asks the user's own Dart Tooling Daemons which apps are running. Flutter's tool, the
// IDEs and dart run --observe start one, and each leaves a file with its URL in the user's data folder.
// Nothing else is tried, and no port is scanned.
package daemons

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/dial"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// App is one that a daemon knows. No field but URL has the token of its service.
type App struct {
	// Port is that of its service, and tells it from others of its name.
	Port string `json:"port"`
	// Name is that of its package, or else of Folder.
	Name   string `json:"name"`
	Device string `json:"device"`
	// Folder is the one that its daemon was started in.
	Folder string `json:"folder"`
	URL    string `json:"-"`
}

// String is like "shop, on Pixel 8".
func (a App) String() string {
	if a.Device == "" {
		return a.Name
	}
	return a.Name + ", on " + a.Device
}

// patience is how long a daemon may take. One that is well answers in milliseconds.
const patience = 5 * time.Second

// List is the apps of all daemons. silent counts the daemons that are running and did not tell theirs.
func List(ctx context.Context) (apps []App, silent int) {
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, d := range announced() {
		asking.Go(func() {
			known, err := Ask(ctx, d.address, d.folder)
			mu.Lock()
			defer mu.Unlock()
			apps = append(apps, known...)
			if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, target.ErrSilent) {
				silent++
			}
		})
	}
	asking.Wait()
	// An IDE's daemon and that of flutter run can both know an app. The one with more to tell counts.
	slices.SortFunc(apps, func(a, b App) int {
		return cmp.Or(cmp.Compare(a.Port, b.Port), cmp.Compare(b.Device, a.Device), cmp.Compare(b.Folder, a.Folder))
	})
	apps = slices.CompactFunc(apps, func(a, b App) bool { return a.Port == b.Port })
	slices.SortStableFunc(apps, func(a, b App) int { return cmp.Compare(a.String(), b.String()) })
	return apps, silent
}

// flutterName is how Flutter's tool names an app.
var flutterName = regexp.MustCompile(`^Kind: .*? - Device: (.*) - Package: (.*)$`)

// Ask is the apps of one daemon, which was started in a folder, if that is known.
func Ask(ctx context.Context, daemon vmservice.Address, folder string) ([]App, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	client, err := vmservice.Dial(ctx, daemon, vmservice.Options{})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	var answer services
	if err := client.Call(ctx, "ConnectedApp.getVmServices", nil, &answer); err != nil {
		return nil, err
	}
	return answer.apps(folder), nil
}

// services is a daemon's list of the VM services that it knows.
type services struct {
	Services []struct {
		URI  string `json:"uri"`
		Name string `json:"name"`
	} `json:"vmServices"`
}

func (s services) apps(folder string) (apps []App) {
	for _, service := range s.Services {
		location, err := url.Parse(service.URI)
		if err != nil || location.Port() == "" {
			continue
		}
		const longestName = 80
		name := words.Clip(vmservice.Hide(service.Name), 4*longestName)
		app := App{Port: location.Port(), Name: name, Folder: folder, URL: service.URI}
		if parts := flutterName.FindStringSubmatch(name); parts != nil {
			app.Device = words.Clip(parts[1], longestName)
			app.Name = parts[2]
		}
		if app.Name == "" && folder != "" {
			app.Name = filepath.Base(folder)
		}
		app.Name = words.Clip(cmp.Or(app.Name, "a Dart program"), longestName)
		apps = append(apps, app)
	}
	return apps
}

type daemon struct {
	address vmservice.Address
	folder  string
}

// announced is the daemons whose files are there. A daemon that was killed leaves its file
// behind, and its port may be another program's by now, which must not get the token.
func announced() (daemons []daemon) {
	const largestFile = 1 << 16
	folder := filesFolder()
	entries, _ := os.ReadDir(folder) // Without the folder, no daemon has ever run.
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil || id <= 0 || !isRunning(id) {
			continue
		}
		if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
			continue
		}
		var file struct {
			URI    string `json:"wsUri"`
			Folder string `json:"workspaceRoot"`
		}
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil || json.Unmarshal(data, &file) != nil {
			continue
		}
		if address, err := vmservice.ParseAddress(file.URI); err == nil && dial.IsLoopback(address.String()) {
			daemons = append(daemons, daemon{address, file.Folder})
		}
	}
	return daemons
}

// filesFolder follows Dart's package dart_data_home. It is "" if the environment does not say.
func filesFolder() string {
	if home := os.Getenv("DART_DATA_HOME"); home != "" {
		return filepath.Join(home, "dtd")
	}
	within := func(variable string, elements ...string) string {
		if os.Getenv(variable) == "" {
			return ""
		}
		return filepath.Join(os.Getenv(variable), filepath.Join(elements...), "Dart", "dtd")
	}
	switch runtime.GOOS {
	case "windows":
		return within("LOCALAPPDATA")
	case "darwin":
		return within("HOME", "Library", "Application Support")
	}
	return cmp.Or(within("XDG_STATE_HOME"), within("HOME", ".local", "state"))
}
