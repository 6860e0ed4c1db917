package daemons

import (
	"fmt"
	"strings"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// Pick is the only one of some apps, or else the one that the user chooses. choose is nil where nobody can be asked.
func Pick(apps []App, choose target.Choose) (App, error) {
	if len(apps) == 1 {
		return apps[0], nil
	}
	var choices []string
	for _, app := range apps {
		choice := app.String() + " (port " + app.Port
		if app.Folder != "" {
			choice += ", in " + app.Folder
		}
		choices = append(choices, choice+")")
	}
	if choose == nil {
		return App{}, fmt.Errorf("%d apps are running, so give the name or the port of one in place of a URL: %s", len(apps), strings.Join(choices, "; "))
	}
	i, err := choose("Which app?", choices)
	if err != nil {
		return App{}, err
	}
	return apps[i], nil
}
