package report

import (
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Why is the answer of why, as the page's script reads it.
type Why struct {
	// Caption says which objects it is about.
	Caption string `json:"caption"`
	// Remark says why it leaves out some objects of its row.
	Remark  string   `json:"remark,omitempty"`
	Reasons []reason `json:"reasons"`
	// MoreReasons counts those that are not listed, and Rest tells of their objects.
	MoreReasons int    `json:"moreReasons"`
	Rest        string `json:"rest,omitempty"`
}

type reason struct {
	// Heading is "" if the reason is about all of the objects.
	Heading text   `json:"heading"`
	ID      uint32 `json:"id"`
	Origin  []text `json:"origin"`
	Holds   []hold `json:"holds"`
	// MoreHolds counts those that are not listed.
	MoreHolds int    `json:"moreHolds"`
	Closing   []text `json:"closing"`
}

type hold struct {
	Steps []step `json:"steps"`
	Notes []text `json:"notes,omitempty"`
}

type step struct {
	Text text   `json:"t"`
	ID   uint32 `json:"i,omitempty"`
	// Ended names the object, if its life is known to be over.
	Ended text `json:"e,omitempty"`
}

// NewWhy lays out an explanation.
func NewWhy(caption string, explanation *paths.Explanation) *Why {
	why := &Why{Caption: caption, Reasons: []reason{}, MoreReasons: explanation.OmittedGroups}
	for _, group := range explanation.Groups {
		worded := result.WordReason(group)
		r := reason{ID: group.Object.ID, Origin: texts(worded.Origin), Holds: []hold{}, MoreHolds: group.MoreHolds, Closing: texts(worded.Closing)}
		switch {
		case group.StandsFor > group.Count:
			r.Heading = text(words.Number(group.StandsFor) + " have a path like that of " + worded.Heading)
		case explanation.Count > group.Count:
			r.Heading = text(worded.Heading)
		}
		for _, h := range worded.Holds {
			r.Holds = append(r.Holds, hold{Steps: stepsOf(h.Steps), Notes: texts(h.Notes)})
		}
		why.Reasons = append(why.Reasons, r)
	}
	if explanation.OmittedGroups > 0 {
		why.Rest = "… and " + words.Count(explanation.Omitted.Count, "object") + " held in " + words.Count(int64(explanation.OmittedGroups), "other way") + "."
	}
	return why
}

func stepsOf(path paths.Path) []step {
	steps := make([]step, len(path))
	isMarked := false
	for i, s := range path {
		steps[i] = step{Text: text(s.Text), ID: s.ID}
		// As in the shell, the first is enough: what follows has ended along with it.
		if s.State == "ended" && !isMarked {
			steps[i].Ended = text(s.Title)
			isMarked = true
		}
	}
	return steps
}
