package repl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func TestValuesReadAsTheSourceHasThem(t *testing.T) {
	t.Parallel()
	h := runCase(t, "values.dart")
	for expression, count := range map[string]int64{
		`where live type=="Box<int>"`:                           2,
		`where live type=="Box<String>"`:                        1,
		`where live type=="Pair<int, String>"`:                  1,
		`where live type==IntBox`:                               1,
		`where live type==Box`:                                  3,
		`where (filter live "Late") .name!=null`:                1,
		`where (filter live "Late") .name==null`:                1,
		`where (filter live "Late") .name==unset`:               1,
		`where (filter live "Late") .name=="unset"`:             0,
		`where (filter live "Box") .v==1`:                       1,
		`where (filter live "Box") .v=="1"`:                     1,
		`where (filter live "Box") .v!=1`:                       2,
		`where (where (filter live "Box") .v=="1") .v==1`:       0,
		`where (filter live "Order") .id=="7"`:                  1,
		`where (filter live "Holder") .v.a==5 .v.b==y`:          1,
		`where (filter live "Holder") .v.$1==6 .v.z==7 .v.a==8`: 1,
	} {
		assert.Equal(t, count, h.total(expression).Count, expression)
	}
	assert.Contains(t, h.run(`examine filter live "Late"`), `"value":"unset"`)
	table := decode[struct{ Rows [][]*string }](h, `select .name (filter live "Late")`)
	assert.ElementsMatch(t, [][]*string{{nil}, {new("x")}}, table.Rows)
}

func TestAWeakMapsValueIsHeldThroughItsKey(t *testing.T) {
	t.Parallel()
	h := runCase(t, "weak_maps.js")
	holds := func(expression string) (found []string) {
		why := decode[paths.Explanation](h, "why "+expression)
		require.Len(t, why.Groups, 1)
		for _, hold := range why.Groups[0].Holds {
			found = append(found, hold.Path+", in "+hold.TableSteps.String())
		}
		return found
	}
	assert.Equal(t, []string{"static globalThis.keys → [0] → its entry in the WeakMap, in static globalThis.cache"}, holds("where live bytes>4MB"))
	assert.ElementsMatch(t, []string{
		"static globalThis.keys → [1] → its entry in the WeakMap, in static globalThis.cache",
		"static globalThis.keys → [2] → its entry in the WeakMap, in static globalThis.other",
	}, holds("where live bytes>2MB bytes<4MB"))
	assert.Equal(t, "globalThis.keys", decode[result.Findings](h, "suspects").Findings[0].Culprit)
	assert.Contains(t, h.run(`path (filter live "Key") (filter live "Value")`), `"its entry in the WeakMap"`)
}
