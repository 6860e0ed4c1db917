package findings

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

func TestTheManualListsTheKindOfEachDetector(t *testing.T) {
	manual, err := os.ReadFile(heaptest.Testdata("..", "docs", "findings.md"))
	require.NoError(t, err)
	flutter := heaptest.Load(t, heaptest.Testdata("shop", "shop.heapsnapshot.zst"))
	page, err := v8.Decode(t.Context(), bytes.NewReader(heaptest.Read(t, heaptest.Testdata("web", "page.heapsnapshot.zst"))), hs.DecodeOptions{})
	require.NoError(t, err)
	for _, detector := range append(detectors(flutter), detectors(page)...) {
		assert.Contains(t, string(manual), "`"+detector.Kind+"`")
	}
}
