package explorer

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// gatherContents has the results of suspects, snapshots and leaks.
func (r *request) gatherContents() (_ *report.Contents, err error) {
	contents := &report.Contents{
		Current:  report.Subject{Name: r.current.Name, Redact: r.current.Reader.Redact, Packages: foreignPackages(r.graph())},
		Timeline: r.session.Timeline, ShellsCurrent: r.session.Current.Name,
	}
	// A hunt has looked for no spike, and its verdict is the leaks.
	if contents.Timeline != nil && !contents.Timeline.IsHunt {
		contents.Verdict = r.session.Verdict()
	}
	contents.Suspects, err = r.session.Suspects(r.current.Name)
	if err != nil {
		return nil, err
	}
	listed, err := r.session.List()
	if err != nil {
		return nil, err
	}
	for i, s := range r.session.Snapshots {
		// A whole summary would mark the heap once more for each kind of root.
		g := s.graph()
		live, err := reach.Live(r.ctx, g)
		if err != nil {
			return nil, err
		}
		contents.Tiles = append(contents.Tiles, report.Tile{
			Listed: listed.Snapshots[i], Of: g.Info().Name, DeadBytes: g.Total(g.Everything().Minus(live)).Bytes, ExternalBytes: g.ExternalBytesOf(live),
		})
	}
	return contents, r.addLeaks(contents)
}

// addLeaks looks for them in the run of the current snapshot, put into order. Nobody names
// the series of a report, and one that mixes runs or goes backwards would pass for clean.
func (r *request) addLeaks(contents *report.Contents) error {
	// Between two snapshots, all that was added would count as a leak.
	const fewest = 3
	if len(r.comparableSnapshots()) < fewest {
		return nil
	}
	run, err := r.session.Run(r.current.Name)
	if err != nil {
		return err
	}
	names := strings.Join(run, ", ")
	if len(run) < fewest {
		contents.Suspects.Notes = append(contents.Suspects.Notes, "Leaks were not looked for. That takes three different snapshots of one run, and this run has only: "+names+".")
		return nil
	}
	if contents.Leaks, err = r.session.Leaks(run); err != nil {
		return err
	}
	contents.Leaks.Notes = append(contents.Leaks.Notes, "These snapshots of one run were compared, in this order: "+names+".")
	return nil
}

func foreignPackages(g *hs.Graph) (packages report.Packages) {
	for _, class := range g.Classes() {
		switch {
		case class.Origin == hs.OriginSDK && !slices.Contains(packages.BuiltIn, class.Package):
			packages.BuiltIn = append(packages.BuiltIn, class.Package)
		case class.Origin >= hs.OriginRuntime && !slices.Contains(packages.Runtime, class.Package):
			packages.Runtime = append(packages.Runtime, class.Package)
		}
	}
	return packages
}
