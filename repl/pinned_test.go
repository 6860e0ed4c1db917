package repl

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// pinnedHeaps is the heaps of real Flutter apps whose findings are pinned. Each gets
// suspects, and a series gets leaks too.
var pinnedHeaps = []string{
	"leaky-[123]", "leaky-profile-3", "leaky-simulated-aot-3", "clean-[123]",
	"courier/leaky-[123]", "courier/leaky-profile-3", "courier/leaky-simulated-aot-3", "courier/clean-[123]",
	"recipes/leaky-[123]", "recipes/leaky-profile-[123]", "recipes/leaky-simulated-aot-3", "recipes/clean-[123]",
	"widget-tests/early", "widget-tests/event", "widget-tests/field", "widget-tests/finder", "widget-tests/inspect",
	"widget-tests/life", "widget-tests/plain", "widget-tests/timer",
}

// The pins do not say what is right. They make a change to the diagnosis show in a diff, for someone to read.
func TestPinnedFindingsOfFlutterApps(t *testing.T) {
	path := heaptest.Testdata("flutter-findings.txt")
	heaptest.Shared(t)
	var pins strings.Builder
	for _, heaps := range pinnedHeaps {
		t.Run(heaps, func(t *testing.T) {
			h := shopHeaps(t, heaps)
			pin(&pins, heaps+": suspects", decode[result.Findings](h, "suspects"))
			if prefix, isSeries := strings.CutSuffix(heaps[strings.Index(heaps, "/")+1:], "[123]"); isSeries {
				pin(&pins, heaps+": leaks", decode[result.Findings](h, fmt.Sprintf("leaks %[1]s1 %[1]s2 %[1]s3", prefix)))
			}
		})
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(pins.String()), 0o644))
	}
	pinned, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(pinned), pins.String(), "go test ./repl -run Pinned -update rewrites the pins")
}

func pin(pins *strings.Builder, title string, answer result.Findings) {
	fmt.Fprintf(pins, "== %s\n", title)
	for _, f := range answer.Findings {
		fmt.Fprintf(pins, "%s  %s\n", f.Signature, f.Message)
		fmt.Fprintf(pins, "    %s, count %d, bytes %d, estimated %d, fails %t\n", f.Kind, f.Count, f.Bytes, f.EstimatedBytes, f.Fails)
		if f.FoldedInto != "" {
			fmt.Fprintf(pins, "    folded into %s\n", f.FoldedInto)
		}
		fmt.Fprintf(pins, "    culprit  %s\n    subject  %s\n    fix      %s\n", f.Culprit, f.Subject, f.Advice)
	}
	for _, f := range answer.Framework {
		fmt.Fprintf(pins, "%s  set apart: %s\n", f.Signature, f.Culprit)
	}
	pins.WriteString("\n")
}
