package inspector

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
)

// evaluation is the answer to code that was run in the program. Its value is zero if the code threw.
type evaluation[T any] struct {
	Result struct {
		Value T `json:"value"`
	} `json:"result"`
}

// evaluate runs an expression so that it pins no object and stops at no breakpoint.
func evaluate[T any](ctx context.Context, s *session, expression string) (T, error) {
	command := cdp.Command[runtime.EvaluateParams, evaluation[T]]{Method: runtime.CommandEvaluate}
	answer, err := call(ctx, s, command, quietly(expression))
	return answer.Result.Value, err
}

func quietly(expression string) runtime.EvaluateParams {
	return runtime.EvaluateParams{Expression: expression, Silent: new(true), ReturnByValue: new(true), DisableBreaks: new(true)}
}
