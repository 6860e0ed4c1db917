package watch

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARedactedTimelineHasNothingOfTheTab(t *testing.T) {
	timeline := &Timeline{
		Start: Start{Isolate: "SECRET title", Runtime: "chrome"}, Marks: []Note{{Text: "SECRET mark"}},
		Profiles: []Profile{{Frames: []Frame{{Function: "save()", File: "https://localhost/SECRET"}, {File: "https://localhost/SECRET/app.js"}}}},
	}
	before := fmt.Sprint(timeline)
	redacted := fmt.Sprint(timeline.Redacted())
	assert.NotContains(t, redacted, "SECRET")
	assert.Contains(t, redacted, "save()")
	assert.Contains(t, redacted, "app.js")
	assert.Equal(t, before, fmt.Sprint(timeline), "the original stays")
}
