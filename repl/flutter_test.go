package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// shopHeaps loads heaps of an app on the real framework, which are not ours to put in the repository.
func shopHeaps(t *testing.T, pattern string) *harness {
	return newHarness(t, JSON, heaptest.Shared(t, "flutter", pattern+".heapsnapshot.zst"))
}

// shopLeaks is the mistakes that were written into the app, as "culprit: subject".
var shopLeaks = []string{
	"CartModel._listeners: _ProductPageState",
	"OrderService._events: _OrdersPageState",
	"a periodic Timer: _DealCountdownState",
	"the Ticker of a running AnimationController: _WheelPageState",
	"Session.onExpired: AccountPage",
	"an OverlayEntry in OverlayState._entries: _SearchPageState",
	"NavigatorState._history: HomePage",
	"PhotoStore._bytes: PhotoStore",
	"ShareService.previews: ShareService",
}

func (h *harness) culprits(line string) (lines []string) {
	for _, f := range h.shown(line) {
		lines = append(lines, fmt.Sprintf("%s: %s", f.Culprit, f.Subject))
		assert.Equal(h.t, f.Count, h.total(f.Query).Count, f.Query)
	}
	return lines
}

func TestTheLeaksOfAFlutterApp(t *testing.T) {
	h := shopHeaps(t, "leaky-[123]")
	assert.ElementsMatch(t, shopLeaks, h.culprits("suspects"))
	assert.Contains(t, h.shown("suspects")[0].Message, "4 decoded images made in _GalleryPageState._share()")
	// Four keys of 64 bytes show only as growth.
	assert.ElementsMatch(t, append(slices.Clone(shopLeaks), "FormRegistry.forms: FormRegistry"), h.culprits("leaks leaky-1 leaky-2 leaky-3"))
	assert.ElementsMatch(t, shopLeaks, shopHeaps(t, "leaky-profile-3").culprits("suspects"))
}

func TestAFlutterAppWithoutLeaksPasses(t *testing.T) {
	h := shopHeaps(t, "clean-*")
	for _, line := range []string{"leaks --fail clean-1 clean-2 clean-3", "suspects --fail"} {
		assert.False(t, decode[result.Findings](h, line).Fails, line)
	}
	h.run("use clean-3")
	assert.False(t, decode[result.Findings](h, "suspects --fail").Fails)
}

// The first release printed these for the listeners of the cart, the timers and the frame callbacks.
func TestStoredSignaturesSilenceTheirHoldersInAFlutterApp(t *testing.T) {
	accepted := filepath.Join(t.TempDir(), "accepted.txt")
	require.NoError(t, os.WriteFile(accepted, []byte("leak-51446266\nleak-bf795093\nleak-2e722620\n"), 0o600))
	answer := decode[result.Findings](shopHeaps(t, "leaky-[123]"), "leaks leaky-1 leaky-2 leaky-3 --accept "+query.QuoteIfNeeded(accepted))
	var subjects []string
	for _, f := range answer.Accepted {
		subjects = append(subjects, f.Subject)
	}
	assert.ElementsMatch(t, []string{"_ProductPageState", "_DealCountdownState", "_WheelPageState"}, subjects)
	assert.Len(t, answer.Findings, 7)
}

func TestAppsOnPackagesWithoutLeaksPass(t *testing.T) {
	for _, app := range []string{"courier", "recipes"} {
		h := shopHeaps(t, app+"/clean-[123]")
		assert.Empty(t, h.shown("leaks clean-1 clean-2 clean-3"), app)
		assert.False(t, decode[result.Findings](h, "suspects --fail").Fails, app)
	}
}

func TestSuspectsLeaksAndWhyAgreeOnAFlutterApp(t *testing.T) {
	h := shopHeaps(t, "leaky-[123]")
	leaks := map[string]result.Finding{}
	for _, f := range h.shown("leaks leaky-1 leaky-2 leaky-3") {
		leaks[f.Signature] = f
	}
	for _, f := range h.shown("suspects") {
		leak := leaks[f.Signature]
		assert.Equal(t, f.Culprit, leak.Culprit)
		assert.Equal(t, []int64{f.Bytes, f.EstimatedBytes}, []int64{leak.Bytes, leak.EstimatedBytes}, f.Culprit)
		if f.Kind == "accumulation" {
			continue
		}
		assert.Equal(t, f.Count, leak.Count, f.Culprit)
		if f.Kind != "decoded-images" {
			why := decode[paths.Explanation](h, "why "+f.Query)
			assert.Contains(t, why.Groups[0].Mistakes, paths.Mistake{Signature: f.Signature, Culprit: f.Culprit, Advice: f.Advice})
		}
	}
}
