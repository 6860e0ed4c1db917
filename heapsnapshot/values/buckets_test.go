package values

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBuckets(t *testing.T) {
	for want, numbers := range map[string][]float64{
		"0": {0}, "1": {1}, "2": {2}, "3–4": {3, 3.5, 4}, "5–8": {5, 8}, "9–16": {9, 16}, "1025–2048": {1025},
		"0–1": {0.25}, "4–5": {4.5}, "-1": {-1}, "-8 to -5": {-5, -8}, "+Inf": {math.Inf(1)}, "NaN": {math.NaN()},
		"above 4611686018427387904": {1e300},
	} {
		for _, number := range numbers {
			assert.Equal(t, want, spellBucket(bucketOf(numberDatum(number))), number)
		}
	}
}
