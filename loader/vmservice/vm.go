package vmservice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// Isolate is one of a program's isolates.
type Isolate struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Number string `json:"number"`
	// Group is the isolates that share its heap. Dart 2 leaves it out.
	Group string `json:"isolateGroupId"`
}

type vm struct {
	Name     string    `json:"name"`
	CPU      string    `json:"targetCPU"`
	Isolates []Isolate `json:"isolates"`
	Groups   []group   `json:"isolateGroups"`
	RSS      int64     `json:"_currentRSS"`
}

type group struct {
	ID       string    `json:"id"`
	Isolates []Isolate `json:"isolates"`
}

type isolateState struct {
	PauseEvent Event `json:"pauseEvent"`
}

// startupWait is how long a VM that has only just printed its URL gets to start an isolate.
const startupWait, startupPoll = 3 * time.Second, 20 * time.Millisecond

// FindIsolate finds an isolate by its name or number, or the main one for "".
func (c *Client) FindIsolate(ctx context.Context, name string) (Isolate, error) {
	for deadline := time.Now().Add(min(startupWait, c.timeout)); ; time.Sleep(startupPoll) {
		machine, err := call[vm](ctx, c, "getVM", params{})
		switch {
		case err != nil:
			return Isolate{}, err
		case machine.CPU == "Web" || machine.Name == "ChromeDebugProxy":
			return Isolate{}, errWeb
		case len(machine.Isolates) > 0:
			return choose(machine.Isolates, name)
		case time.Now().After(deadline):
			return Isolate{}, errors.New("the VM runs no isolate: the program has ended, or has not started yet; try again while it runs")
		}
	}
}

// SeveralMains is the error of FindIsolate if it is not clear which isolate is the main one.
type SeveralMains struct{ Isolates []Isolate }

func (e *SeveralMains) Error() string {
	var numbers []string
	for _, isolate := range e.Isolates {
		numbers = append(numbers, isolate.Number)
	}
	return fmt.Sprintf("%d isolates are named main, and none stands out by a widget tree, so give the number of one with --isolate: %s", len(numbers), strings.Join(numbers, ", "))
}

func choose(isolates []Isolate, name string) (Isolate, error) {
	if name == "" {
		mains := slices.DeleteFunc(slices.Clone(isolates), func(i Isolate) bool { return i.Name != "main" })
		if len(mains) > 1 {
			return Isolate{}, &SeveralMains{mains}
		}
		return append(mains, isolates...)[0], nil
	}
	var found []Isolate
	var listed []string
	for _, isolate := range isolates {
		if isolate.Name == name || isolate.Number == name || isolate.ID == name {
			found = append(found, isolate)
		}
		listed = append(listed, fmt.Sprintf("%s (%s)", isolate.Name, isolate.Number))
	}
	switch len(found) {
	case 0:
		return Isolate{}, fmt.Errorf("no isolate is named %q; there are: %s", name, strings.Join(listed, ", "))
	case 1:
		return found[0], nil
	}
	return Isolate{}, fmt.Errorf("%d isolates are named %q, so give the number of one: %s", len(found), name, strings.Join(listed, ", "))
}

// WithGroup fills in the group of an isolate, if the VM left it out.
func (c *Client) WithGroup(ctx context.Context, isolate Isolate) (Isolate, error) {
	if isolate.Group != "" {
		return isolate, nil
	}
	machine, err := call[vm](ctx, c, "getVM", params{})
	if err != nil {
		return isolate, err
	}
	for _, listed := range machine.Groups {
		g, err := call[group](ctx, c, "getIsolateGroup", params{Group: listed.ID})
		if err != nil && !errors.Is(err, target.ErrExited) {
			return isolate, err
		}
		if slices.ContainsFunc(g.Isolates, func(member Isolate) bool { return member.ID == isolate.ID }) {
			isolate.Group = listed.ID
			return isolate, nil
		}
	}
	return isolate, target.ErrExited
}

// Memory is the size of a heap, in bytes.
type Memory struct {
	Used     int64 `json:"heapUsage"`
	Capacity int64 `json:"heapCapacity"`
	External int64 `json:"externalUsage"`
}

// Memory measures the heap of an isolate's group, without interrupting the program.
func (c *Client) Memory(ctx context.Context, isolate Isolate) (Memory, error) {
	return call[Memory](ctx, c, "getIsolateGroupMemoryUsage", params{Group: isolate.Group})
}

// RSS is the resident size of the process, or 0 if the VM does not tell it.
func (c *Client) RSS(ctx context.Context) (int64, error) {
	// The field is not in the protocol, but the method that is takes ten times as long.
	if machine, err := call[vm](ctx, c, "getVM", params{}); err != nil || machine.RSS > 0 {
		return machine.RSS, err
	}
	type usage struct {
		Root struct {
			Size int64 `json:"size"`
		} `json:"root"`
	}
	process, err := call[usage](ctx, c, "getProcessMemoryUsage", params{})
	if hasCode(err, codeNoSuchMethod) {
		return 0, nil
	}
	return process.Root.Size, err
}

// Bracket waits until the main isolate of a VM that was started with
// --pause-isolates-on-start stands before its first line. It makes that isolate
// pause at its end as well, and lets all later ones run freely.
func (c *Client) Bracket(ctx context.Context, isolate Isolate) error {
	for deadline := time.Now().Add(c.timeout); ; time.Sleep(startupPoll) {
		state, err := call[isolateState](ctx, c, "getIsolate", params{Isolate: isolate.ID})
		if err != nil {
			return err
		}
		if state.PauseEvent.Kind == "PauseStart" {
			break
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the program did not reach its first line within %v; allow more time with --timeout", c.timeout)
		}
	}
	if err := c.do(ctx, "setFlag", params{Name: "pause_isolates_on_start", Value: "false"}); err != nil {
		return err
	}
	return c.do(ctx, "setIsolatePauseMode", params{Isolate: isolate.ID, PauseOnExit: true})
}

// Resume lets an isolate run on, if it is paused.
func (c *Client) Resume(ctx context.Context, isolate Isolate) error {
	if err := c.do(ctx, "resume", params{Isolate: isolate.ID}); !hasCode(err, codeNotPaused) {
		return err
	}
	return nil
}
