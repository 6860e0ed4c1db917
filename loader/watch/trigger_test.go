package watch

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// play gives a trigger one level, in MiB, each second, and lists what became due at which.
func play(spike int64, levels ...int64) (due []string) {
	t := newTrigger(spike<<20, levels[0]<<20)
	for second, level := range levels {
		now := time.Duration(second) * time.Second
		t.observe(now, level<<20, false)
		if name := t.due(now, level<<20); name != "" {
			due = append(due, fmt.Sprint(name, " ", level))
		}
	}
	return due
}

func TestTrigger(t *testing.T) {
	assert.Empty(t, play(0, 10, 41, 10, 41, 41, 41, 41), "below the default")
	assert.Equal(t, []string{"peak 42"}, play(0, 10, 42))
	assert.Equal(t, []string{"peak 1250"}, play(0, 1000, 1249, 1250), "a large heap swings more")
	assert.Equal(t, []string{"peak 110"}, play(100, 90, 10, 110), "from the lowest level")
	assert.Equal(t, []string{"peak 110", "peak 160", "peak 400"}, play(100, 10, 110, 159, 160, 234, 400, 10, 500))
	assert.Equal(t, []string{"peak 200", "after 32"}, play(100, 10, 200, 30, 31, 32, 33, 34, 35))
	assert.Equal(t, []string{"peak 200", "after 202", "after 20"}, play(100, 10, 200, 201, 202, 20, 20, 20), "a plateau, then the fall")
}

func TestTriggerBoundsTheStops(t *testing.T) {
	levels := []int64{10}
	for range 100 {
		levels = append(levels, 200, 200, 200, 10, 10, 10)
	}
	assert.Len(t, play(100, levels...), 1+maxSettlings)
}

func TestASnapshotIsNoCalm(t *testing.T) {
	trigger := newTrigger(100, 10)
	assert.Equal(t, Peak, trigger.due(0, 200))
	trigger.observe(0, 200, true)
	trigger.observe(time.Minute, 200, true)
	trigger.observe(time.Minute+time.Second, 200, false)
	assert.Empty(t, trigger.due(time.Minute+time.Second, 200))
}
