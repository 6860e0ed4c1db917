package values

import (
	"math"
	"math/bits"
	"strconv"
)

// The buckets are 0, 1, 2, 3–4, 5–8 and so on, and their mirror images below 0. A
// fraction that falls between two of them, such as 4.5, has a bucket of its own: 4–5.

// lastBucket ends the highest bucket whose end an Int can hold.
const lastBucket = 1 << 62

// bucketOf is the number that stands for the bucket of d: its end or, between two
// buckets, its middle.
func bucketOf(d Datum) Datum {
	if d.Kind != Float && d.Int >= -lastBucket && d.Int <= lastBucket {
		end := bucketEnd(max(d.Int, -d.Int))
		if d.Int < 0 {
			end = -end
		}
		return Datum{Kind: d.Kind, Int: end}
	}
	size := math.Abs(d.Float())
	if math.IsNaN(size) || math.IsInf(size, 0) {
		return d
	}
	if size >= lastBucket {
		return numberDatum(math.Copysign(math.MaxFloat64, d.Float()))
	}
	below := int64(size)
	end := float64(bucketEnd(below))
	if end == float64(below) {
		end += 0.5
	}
	return numberDatum(math.Copysign(end, d.Float()))
}

func bucketEnd(n int64) int64 {
	if n <= 2 {
		return n
	}
	return 1 << bits.Len64(uint64(n-1))
}

// spellBucket takes what bucketOf returned.
func spellBucket(bucket Datum) string {
	size := math.Abs(bucket.Float())
	var low, high int64
	switch {
	case math.IsNaN(size) || math.IsInf(size, 0):
		return strconv.FormatFloat(bucket.Float(), 'g', -1, 64)
	case size > lastBucket && bucket.Float() > 0:
		return "above " + strconv.FormatInt(lastBucket, 10)
	case size > lastBucket:
		return "below " + strconv.FormatInt(-lastBucket, 10)
	case bucket.Kind == Float:
		low = int64(size)
		high = low + 1
	case size <= 2:
		return strconv.FormatInt(bucket.Int, 10)
	default:
		high = int64(size)
		low = high/2 + 1
	}
	if bucket.Float() < 0 {
		return strconv.FormatInt(-high, 10) + " to " + strconv.FormatInt(-low, 10)
	}
	return strconv.FormatInt(low, 10) + "–" + strconv.FormatInt(high, 10)
}
