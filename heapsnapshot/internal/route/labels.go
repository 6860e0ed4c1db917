package route

import "slices"

// LabelsShown is how many ways of being held a row lists.
const LabelsShown = 3

// moreLabels stands for the ways that are not listed.
const moreLabels = "…"

// CutLabels shortens the distinct labels of a group to what one row has room for, with
// a mark for the rest. They may include such marks from lists that were cut before.
func CutLabels(labels []string) []string {
	named := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == moreLabels })
	if len(named) == len(labels) && len(named) <= LabelsShown {
		return named
	}
	return append(named[:min(len(named), LabelsShown)], moreLabels)
}
