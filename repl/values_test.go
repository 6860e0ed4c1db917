package repl

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// orders is a session on the heap of testdata/programs/values.dart or values.js. The
// tests' figures follow from those programs.
type orders struct {
	*harness
	file   string
	isDart bool
}

// onOrders runs each check on both runtimes.
func onOrders(t *testing.T, checks map[string]func(*testing.T, orders)) {
	if testing.Short() {
		t.Skip("it runs other programs")
	}
	for tool, program := range map[string]string{"dart": "values.dart", "node": "values.js"} {
		t.Run(tool, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "orders.heapsnapshot")
			output, err := exec.CommandContext(t.Context(), heaptest.Tool(t, tool), heaptest.Testdata("programs", program), file).CombinedOutput()
			require.NoError(t, err, "%s", output)
			for name, check := range checks {
				t.Run(name, func(t *testing.T) {
					h := newHarness(t, JSON, file)
					h.run(`orders = filter live "Order"`)
					check(t, orders{harness: h, file: file, isDart: tool == "dart"})
				})
			}
		})
	}
}

func TestValuesOfRealPrograms(t *testing.T) {
	onOrders(t, map[string]func(*testing.T, orders){
		"where": checkConditions, "gaps": checkGaps, "groups": checkGroups, "select": checkSelect, "path": checkPath,
		"fields": checkFields, "duplicates": checkDuplicates,
	})
}

func checkConditions(t *testing.T, h orders) {
	counts := map[string]int64{
		".status==closed": 333, ".status!=open": 666, ".done==true": 250, ".done==true .note==null": 240, ".note!=null": 10,
		`.name=="order 7"`: 1, ".name~'^order 9'": 111, `.name<"order 2"`: 112, `.customer.name=="customer 3"`: 50, ".customer.class==Customer": 1000,
		".items.length>=3": 400, `.items[3]=="item 3"`: 200, `.args["ts"]=="at 6"`: 142, `.address.lines[0]=="floor 1"`: 200,
		`.onPaid.recipient=="mail 1"`: 150, ".onPaid.function~log": 700,
	}
	if h.isDart {
		counts[".number>100"] = 899
		counts[".onPaid.line<=309"] = 10
		counts[".status==Status.paid"] = 333
		counts[`.items.type=="List<String>"`] = 1000
		counts["isolate==main"] = 1000
	}
	for condition, want := range counts {
		assert.Equal(t, want, h.total("where orders "+condition).Count, condition)
		assert.Empty(t, h.stderr.String(), condition)
	}
}

func checkGaps(t *testing.T, h orders) {
	for expression, want := range map[string]string{
		"where orders .nme==1":                    "no object of the set has .nme (1,000 objects); did you mean name",
		"where orders .status==closd":             "did you mean closed?",
		"where orders .name>5":                    ".name is no number in 1,000 objects",
		`where (filter live "Essay") .text~'3$'`:  "only the start of the string in .text of 10 objects",
		`where (filter live "Scan") .pixels[0]>0`: "does not hold .pixels[0] of 10 objects",
	} {
		h.stderr.Reset()
		assert.Zero(t, h.total(expression).Count, expression)
		assert.Contains(t, h.stderr.String(), want, expression)
	}
	// Whether V8 writes small integers depends on its version.
	h.stderr.Reset()
	if count := h.total("where orders .number>100").Count; count != 899 {
		assert.Contains(t, h.stderr.String(), "does not hold .number of 1,000 objects")
	}
}

func checkGroups(t *testing.T, h orders) {
	type answer struct {
		Rows []struct {
			Key   string
			Count int64
		}
	}
	functions := map[string]int64{"mail": 300, "log": 700}
	if h.isDart {
		functions = map[string]int64{"closure in mailer()": 300, "closure in logger()": 700}
	}
	for by, want := range map[string]map[string]int64{
		".status":                 {"open": 334, "paid": 333, "closed": 333},
		".note":                   {"null": 990, "urgent": 10},
		".items[2]":               {"item 2": 400, "(none)": 600},
		".items.length --buckets": {"0": 200, "1": 200, "2": 200, "3–4": 400},
		".onPaid.function":        functions,
		"class":                   {"Order": 1000},
	} {
		for _, command := range []string{"stats", "types"} {
			got := map[string]int64{}
			for _, row := range decode[answer](h.harness, command+" --by "+by+" orders").Rows {
				got[row.Key] = row.Count
			}
			assert.Equal(t, want, got, "%s --by %s", command, by)
		}
	}
}

func checkSelect(t *testing.T, h orders) {
	const line = `select --sort .name -n 2 .name,.done,.note,.items.length,.status (filter live "Order")`
	assert.Contains(t, h.run(line),
		`"columns":[".name",".done",".note",".items.length",".status"],"rows":[["order 0",true,"urgent",0,"open"],["order 1",false,null,1,"paid"]]`)
	assert.Equal(t, ".name,.done,.note,.items.length,.status\norder 0,true,urgent,0,open\norder 1,false,,1,paid\n", newHarness(t, CSV, h.file).run(line))
	assert.Contains(t, h.run("select --sort .name --reverse -n 1 .name orders"), `"rows":[["order 999"]]`)
	assert.Contains(t, h.run("select --sort .items.length -n 1 .items.length orders"), `"rows":[[4]]`)
}

func checkPath(t *testing.T, h orders) {
	found := decode[result.Connection](h.harness, `path (where orders .name=="order 13") (where live .=="floor 3")`)
	var steps []string
	for _, step := range found.Steps {
		steps = append(steps, step.Text)
	}
	assert.Equal(t, []string{"Order.address", "Address.lines", "[0]"}, steps)
	assert.False(t, found.ThroughRuntime)

	// In JavaScript each object leads to its constructor, and from there to the global object.
	back := decode[result.Connection](h.harness, `path (filter live "Address") (orders)`)
	assert.Equal(t, !h.isDart, back.Found)
	assert.Equal(t, !h.isDart, back.ThroughRuntime)
}

func checkFields(t *testing.T, h orders) {
	got := map[string][4]int64{}
	for _, row := range decode[result.Fields](h.harness, "fields orders").Rows {
		got[row.Name] = [4]int64{row.Count, row.Nulls, row.Empties, row.Distinct}
		assert.Equal(t, row.Name == "currency", row.Constant != nil, row.Name)
	}
	// The columns are count, null, empty and distinct. V8 may leave out the numbers.
	assert.EqualValues(t, 1000, got["number"][0])
	delete(got, "number")
	assert.Equal(t, map[string][4]int64{
		"customer": {1000, 0, 0, 20}, "name": {1000, 0, 0, 1000}, "status": {1000, 0, 0, 3}, "done": {1000, 0, 0, 2},
		"items": {1000, 0, 200, 1000}, "args": {1000, 0, 0, 1000}, "address": {1000, 0, 0, 1000}, "note": {1000, 990, 0, 2},
		"currency": {1000, 0, 0, 1}, "onPaid": {1000, 0, 0, 1000},
	}, got)

	rows := decode[result.Fields](h.harness, "fields -n -1").Rows
	greeting := rows[slices.IndexFunc(rows, func(f *values.Field) bool { return f.Name == "greeting" })]
	assert.Equal(t, []any{"Customer", true, int64(1)}, []any{greeting.Class, greeting.Static, greeting.Distinct})
	for _, row := range append(rows[:150:150], greeting) {
		pattern := `"` + row.Class + `":"` + row.Name + `"`
		assert.Equal(t, h.total("freed "+pattern), hs.Total{Count: row.FreedCount, Bytes: row.FreedBytes}, pattern)
	}
}

func checkDuplicates(t *testing.T, h orders) {
	rows := map[string]values.Duplicate{}
	for _, row := range decode[result.Duplicates](h.harness, "duplicates -n -1").Rows {
		rows[row.Class] = row
	}
	// The columns are count, distinct, and the copies that rest on a prefix and on missing contents.
	for class, want := range map[string][4]int64{
		"Address": {1000, 10, 0, 0}, "Twin": {200, 8, 0, 0}, "Essay": {10, 1, 9, 0}, "Scan": {10, 1, 0, 9}, "Order": {}, "Customer": {},
	} {
		row := rows[class]
		assert.Equal(t, want, [4]int64{row.Count, row.Distinct, row.OnPrefix, row.OnMissing}, class)
	}
	assert.Contains(t, h.stderr.String(), "rests on a prefix")
	assert.Contains(t, h.stderr.String(), "rests on contents that the snapshot lacks")
	assert.Zero(t, rows["Scan"].SureBytes)
	// All addresses are of one size, and 990 of the 1,000 could go.
	assert.Equal(t, h.total(`retained (filter live "Address")`).Bytes/1000*990, rows["Address"].WastedBytes)
}
