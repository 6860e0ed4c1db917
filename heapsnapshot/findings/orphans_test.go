package findings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

// listening makes objects that each listen with a method of their own.
func listening(a *apptest.App, class string, n int) (objects, listeners []hs.ObjectID) {
	objects = repeat(n, func(i int) hs.ObjectID { return a.Identify(a.Object(class, 32, field("peer", a.Null)), uint32(1+i)) })
	return objects, repeat(n, func(i int) hs.ObjectID { return a.TearOff(class, "_changed", objects[i]) })
}

func TestObjectsThatOnlyTheirOwnCallbacksKeep(t *testing.T) {
	for name, test := range map[string]struct {
		count int
		also  func(a *apptest.App, objects []hs.ObjectID)
		want  []string
	}{
		"three":            {3, func(*apptest.App, []hs.ObjectID) {}, []string{"kept-by-callback ×3: Session._listeners, Model"}},
		"two":              {2, func(*apptest.App, []hs.ObjectID) {}, nil},
		"with an owner":    {3, func(a *apptest.App, objects []hs.ObjectID) { a.Global("models", a.List(objects...)) }, nil},
		"used by a widget": {3, func(a *apptest.App, objects []hs.ObjectID) { a.Mounted("PageState", a.List(objects...)) }, nil},
		"captured by another class": {3, func(a *apptest.App, objects []hs.ObjectID) {
			a.Global("onTap", a.Closure("Page", "build", objects...))
		}, nil},
		"owned by a service that is itself kept so": {3, func(a *apptest.App, objects []hs.ObjectID) {
			server := a.Object("Server", 32, field("models", a.List(objects...)))
			for _, o := range objects {
				a.Set(o, "peer", server)
			}
			a.Global("requests", a.Broadcast(a.TearOff("Server", "_accept", server)))
		}, nil},
		"each at work on a stream of its own": {3, func(a *apptest.App, objects []hs.ObjectID) {
			a.Global("sockets", a.List(repeat(len(objects), func(i int) hs.ObjectID {
				return a.Object("Socket", 16, field("events", a.Broadcast(a.TearOff("Model", "_read", objects[i]))))
			})...))
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			a := apptest.New()
			objects, listeners := listening(a, "Model", test.count)
			a.Global("session", a.Notifier("Session", listeners...))
			test.also(a, objects)
			assert.Equal(t, test.want, shown(find(t, a).Findings))
		})
	}
}

func TestAQueueOfJobsFailsNothingUnlessItGrows(t *testing.T) {
	queue := func(a *apptest.App, n int) {
		_, jobs := listening(a, "Job", n)
		a.Global("queue", a.List(jobs...))
	}
	a := apptest.New()
	queue(a, 5)
	found := find(t, a).Findings
	require.Len(t, found, 1)
	assert.False(t, found[0].Fails)

	assert.Empty(t, findLeaks(t, rounds(t, queue, 5, 5, 5), findings.Options{}).Findings)
	leaks := findLeaks(t, rounds(t, queue, 1, 2, 3), findings.Options{}).Findings
	require.Len(t, leaks, 1)
	assert.True(t, leaks[0].Fails)
	assert.Equal(t, []int64{1, 2, 3}, []int64{leaks[0].Series[0].Count, leaks[0].Series[1].Count, leaks[0].Series[2].Count})
}

func TestAFlagOfTheProgramsEndsALife(t *testing.T) {
	for isSet, want := range map[bool][]string{true: {"disposed-object ×1: Session._listeners, Player"}, false: nil} {
		a := apptest.New()
		player := a.Object("Player", 32, field("_closed", a.Bool(isSet)))
		a.Global("session", a.Notifier("Session", a.TearOff("Player", "_changed", player)))
		a.Global("lastPlayer", a.Object("Idle", 32, field("_disposed", a.Bool(true))))
		assert.Equal(t, want, shown(find(t, a).Findings))
	}
}

func TestPixelsGoToTheListenerThatKeepsThem(t *testing.T) {
	const side, pixelBytes = 2048, 2048 * 2048 * 4
	for _, isOnScreen := range []bool{false, true} {
		a := apptest.New()
		pixels := a.Pixels()
		listener := a.In(apptest.Framework, "ImageStreamListener", 32, field("onImage", a.TearOff("PhotoState", "_onImage", a.Disposed("PhotoState", a.Null))))
		info := a.In(apptest.Framework, "ImageInfo", 32, field("image", a.Image(side, pixels, false)))
		completer := a.In(apptest.Framework, "ImageStreamCompleter", 64, field("_listeners", a.List(listener)), field("_currentImage", info))
		a.StaticOf(apptest.Framework, "ImageCache", "_liveImages", a.List(completer))
		want := int64(pixelBytes)
		if isOnScreen {
			a.Mount(a.Root, a.In(apptest.Framework, "RawImage", 32, field("image", a.Image(side, pixels, false))))
			want = 0
		}
		found := find(t, a).Findings
		require.Len(t, found, 1)
		assert.Equal(t, "PhotoState", found[0].Subject)
		assert.Equal(t, want, found[0].EstimatedBytes)
	}
}

func TestWhatWasSetUpOnceAndIsInUseFailsNothing(t *testing.T) {
	for _, isUsed := range []bool{true, false} {
		leaks := findLeaks(t, rounds(t, func(a *apptest.App, n int) {
			models := identified(a, "Model", n, 100)
			a.Global("models", a.List(models...))
			if isUsed {
				a.Mounted("PageState", models[n-1])
			}
		}, 1, 2, 2), findings.Options{}).Findings
		require.NotEmpty(t, leaks)
		assert.Equal(t, !isUsed, leaks[0].Fails)
	}
}

func TestARouteEndsInAProfileBuild(t *testing.T) {
	for wasPushed, want := range map[bool]int{true: 1, false: 0} {
		a := apptest.New()
		animation := a.Null
		if wasPushed {
			animation = a.In(apptest.Framework, "AnimationController", 16)
		}
		a.Global("history", a.List(repeat(3, func(int) hs.ObjectID {
			return a.In(apptest.Framework, "MaterialPageRoute", 64, field("_navigator", a.Null), field("_popCompleter", a.Null), field("_animation", animation))
		})...))
		assert.Len(t, find(t, a).Findings, want)
	}
}

func TestPagesLeftOnTheWayBackAreOnePile(t *testing.T) {
	pilesOf := func(pages ...string) []string {
		a := apptest.New()
		navigator := a.Navigator()
		for _, page := range pages {
			navigator.Push("MaterialPageRoute", a.Object(page, apptest.WidgetBytes))
		}
		return shown(find(t, a).Findings)
	}
	assert.Equal(t, []string{"route-pile ×6: NavigatorState._history, Home"}, pilesOf("Home", "Receipt", "Home", "Receipt", "Home", "Receipt", "Home"))
	assert.Len(t, pilesOf("Home", "Home", "Home", "Receipt", "Receipt", "Receipt"), 2)
}
