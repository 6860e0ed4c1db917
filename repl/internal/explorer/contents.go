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
		Current:       report.Subject{Name: r.current.Name, Redact: r.current.Reader.Redact, Packages: foreignPackages(r.graph())},
		ShellsCurrent: r.session.Current.Name,
	}
	if err := r.addWatch(contents); err != nil {
		return nil, err
	}
	run, err := r.findRun(contents)
	if err != nil {
		return nil, err
	}
	if contents.Suspects, err = r.session.Suspects(r.current.Name, run != nil); err != nil {
		return nil, err
	}
	if run != nil {
		if contents.Leaks, err = r.session.Leaks(run); err != nil {
			return nil, err
		}
		contents.Leaks.Notes = append(contents.Leaks.Notes, "These snapshots of one run were compared, in this order: "+strings.Join(run, ", ")+".")
	}
	contents.Warnings = r.warnings()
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
	return contents, nil
}

func (r *request) addWatch(contents *report.Contents) (err error) {
	if r.session.Timeline == nil {
		return nil
	}
	contents.Verdict, contents.Watched, err = r.session.Verdict(r.current.Name)
	if contents.Watched != report.OtherProgram {
		contents.Timeline = r.session.Timeline
	}
	return err
}

// findRun is the series to look for leaks in, or nil: the run of the current snapshot, put into order. Nobody
// names the series of a page, and one that mixes runs or goes backwards would pass for clean.
func (r *request) findRun(contents *report.Contents) ([]string, error) {
	run, err := r.session.Run(r.current.Name)
	// Between two snapshots, all that was added would count as a leak.
	const fewest = 3
	if err != nil || len(run) >= fewest {
		return run, err
	}
	contents.WhyNoLeaks = "Leaks were not looked for. That takes three different snapshots of one run, and this run has only: " + strings.Join(run, ", ") + "."
	return nil, nil
}

// warnings is what the terminal has said of the snapshots, and of the work so far.
func (r *request) warnings() (all []string) {
	var said []string
	for _, s := range r.session.Snapshots {
		for _, warning := range s.Warnings {
			all = append(all, s.Name+": "+warning)
		}
		said = append(said, s.Warnings...)
	}
	for _, warning := range r.session.Warnings() {
		if !slices.Contains(said, warning) {
			all = append(all, warning)
			said = append(said, warning)
		}
	}
	return all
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
