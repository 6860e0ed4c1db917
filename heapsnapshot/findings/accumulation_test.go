package findings_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// record is an object of the program that retains 100,040 bytes.
func record(a *apptest.App, class string) hs.ObjectID {
	return a.Object(class, 16, field("bytes", a.Buffer(100_000, false)))
}

func records(a *apptest.App, class string, n int) []hs.ObjectID {
	return repeat(n, func(int) hs.ObjectID { return record(a, class) })
}

func TestAnAccumulationNamesTheProgramsClasses(t *testing.T) {
	a := apptest.New()
	a.Global("store", a.Object("Store", 16, field("photos", a.List(records(a, "Photo", 20)...))))
	a.Global("few", a.List(records(a, "Icon", 9)...))
	found := find(t, a).Findings
	require.Equal(t, []string{"accumulation ×20: Store.photos, Photo"}, shown(found))
	assert.Contains(t, found[0].Message, "mostly 20 Photo (1.9 MiB), through Photo.bytes")
	assert.EqualValues(t, 20*100_040+32+8*24, found[0].Bytes)
}

func TestMemoryInKeysIsChargedToTheKeys(t *testing.T) {
	cached := func(key, value func(a *apptest.App) hs.ObjectID) findings.Finding {
		a := apptest.New()
		var pairs []hs.ObjectID
		for range 20 {
			pairs = append(pairs, key(a), value(a))
		}
		a.Global("cache", a.Map(pairs...))
		found := find(t, a).Findings
		require.Equal(t, []string{"accumulation ×20: static cache, Heavy"}, shown(found))
		return found[0]
	}
	heavy := func(a *apptest.App) hs.ObjectID { return record(a, "Heavy") }
	light := func(a *apptest.App) hs.ObjectID { return a.Object("Light", 16) }
	assert.Contains(t, cached(heavy, light).Message, "The keys of")
	assert.NotContains(t, cached(light, heavy).Message, "keys")
}

func TestAChainLeadsOverTheWasteInsideIt(t *testing.T) {
	bytesAsInts := func(a *apptest.App) hs.ObjectID { return a.Array(slices.Repeat([]hs.ObjectID{a.Int(7)}, 10_000)...) }

	chained := apptest.New()
	state := chained.Null
	for range 30 {
		state = chained.Object("Feed", 32, field("previous", state), field("body", bytesAsInts(chained)))
	}
	chained.Global("feed", state)
	found := find(t, chained).Findings
	require.Equal(t, []string{"accumulation ×30: Feed.previous, Feed"}, shown(found))
	assert.Contains(t, found[0].Message, "A chain of 30 Feed objects")

	listed := apptest.New()
	listed.Global("feeds", listed.List(repeat(30, func(int) hs.ObjectID { return listed.Object("Feed", 32, field("body", bytesAsInts(listed))) })...))
	assert.Equal(t, []string{"bytes-as-ints ×30: Feed.body, Feed"}, shown(find(t, listed).Findings))
}

func TestATreeIsNotCalledAChain(t *testing.T) {
	a := apptest.New()
	var grow func(depth int) hs.ObjectID
	grow = func(depth int) hs.ObjectID {
		if depth == 0 {
			return a.Null
		}
		return a.Object("Node", 10_000, field("left", grow(depth-1)), field("right", grow(depth-1)))
	}
	a.Global("root", grow(7))
	found := find(t, a).Findings
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Message, "A tree of 127 Node objects")
}

func TestOneLargeEntryOfACacheIsPartOfIt(t *testing.T) {
	cached := func(large int) []string {
		a := apptest.New()
		a.Global("cache", a.List(append(records(a, "Photo", 50), a.Buffer(large, false))...))
		return shown(find(t, a).Findings)
	}
	assert.Equal(t, []string{"accumulation ×50: static cache, Photo"}, cached(1_500_000))
	assert.Equal(t, []string{"giant-object ×1: static cache, ", "accumulation ×50: static cache, Photo"}, cached(6_000_000))
}

func TestAServiceLocatorIsNotTheCulprit(t *testing.T) {
	located := func(classes ...string) []string {
		a := apptest.New()
		var pairs []hs.ObjectID
		for i, class := range classes {
			pairs = append(pairs, a.Int(int64(i)), a.Object(class, 16, field("items", a.List(records(a, "Item", 20+i)...))))
		}
		a.Global("services", a.Map(pairs...))
		return shown(find(t, a).Findings)
	}
	assert.Equal(t, []string{"accumulation ×21: Trips.items, Item", "accumulation ×20: Fares.items, Item"}, located("Fares", "Trips"))
	assert.Equal(t, []string{"accumulation ×2: static services, Fares"}, located("Fares", "Fares"))

	a := apptest.New()
	small := func(class string) hs.ObjectID {
		return a.Object(class, 16, field("items", a.List(records(a, "Item", 6)...)))
	}
	a.Global("services", a.List(small("Fares"), small("Trips"), small("Maps")))
	assert.Empty(t, find(t, a).Findings, "small services add up to nothing")
}

func TestAPileOfTimersNamesTheFunctionBehindThem(t *testing.T) {
	a := apptest.New()
	polls := repeat(30, func(int) hs.ObjectID { return a.Closure("Poller", "start", record(a, "Feed")) })
	a.Timers(true, append(polls, a.Closure("Clock", "start"))...)
	assert.Equal(t, []string{"timer-pile ×30: a periodic Timer, Poller"}, shown(find(t, a).Findings))
}

func TestAnObjectIsShownOnceAndKeepsItsKinds(t *testing.T) {
	a := apptest.New()
	a.Global("json", a.String("["+string(slices.Repeat([]byte("17,"), 400_000))))
	found := find(t, a).Findings
	require.Len(t, found, 2)
	assert.Equal(t, []string{"bytes-as-json ×1: static json, "}, shown(found))
	assert.Equal(t, "giant-object", found[1].Kind)
	assert.Equal(t, found[0].Signature, found[1].FoldedInto)
}

func TestGarbageComesLastAndFailsNothing(t *testing.T) {
	a := apptest.New()
	a.Global("kept", a.Buffer(2_000_000, false))
	a.Buffer(90_000_000, false)
	found := find(t, a).Findings
	require.Len(t, found, 2)
	assert.Equal(t, []string{"giant-object", "garbage"}, []string{found[0].Kind, found[1].Kind})
	assert.Equal(t, []bool{true, false}, []bool{found[0].Fails, found[1].Fails})
}

// The model knows what is live, and nothing of findings.
func TestFindingsStayWithinTheHeap(t *testing.T) {
	total := 0
	for seed := range uint64(150) {
		heap := heaptest.RandomIsolates(seed, 300)
		r := paths.Reader{Graph: heap.Graph(t)}
		results, err := findings.Find(t.Context(), r, findings.Options{MinBytes: findings.LowestMinBytes})
		require.NoError(t, err)
		live := heap.Live(nil)
		var sum int64
		for _, f := range slices.Concat(results.Findings, results.Framework) {
			if f.Select.Dead {
				continue
			}
			total++
			if f.FoldedInto == "" {
				sum += f.Bytes
			}
			selector, ok, err := findings.LookUpSuspect(t.Context(), r, f.Signature, findings.LowestMinBytes)
			require.NoError(t, err)
			require.True(t, ok, "seed %d: %s", seed, f.Signature)
			require.ElementsMatch(t, f.Select.Objects, selector.Objects, "seed %d: %s", seed, f.Signature)
			require.Len(t, selector.Objects, int(f.Count), "seed %d", seed)
			require.Subset(t, live.Sorted(), selector.Objects, "seed %d", seed)
		}
		require.LessOrEqual(t, sum, heap.Bytes(live), "seed %d", seed)
	}
	assert.Greater(t, total, 100, "the heaps must have findings")
}
