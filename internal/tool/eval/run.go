package eval

import (
	"context"
	"fmt"

	"github.com/stile/stile/internal/settle/judge"
)

// maxFailures in a row end a run, since a judge that is down has no score.
const maxFailures = 3

// A Run puts a set to judges, one call at a time so that latencies are true.
type Run struct {
	Set    []Sample
	Budget int
	Cache  judge.Cache
	// Progress hears how many calls of the set a judge has answered.
	Progress func(j judge.Judge, done int)
}

// Scores returns the score of each judge and, if there are two, of both in line.
func (r Run) Scores(ctx context.Context, line []judge.Judge) (scores []Score, err error) {
	opinions := make([][]judge.Opinion, len(line))
	for i, j := range line {
		if opinions[i], err = r.opinions(ctx, j); err != nil {
			return nil, err
		}
		scores = append(scores, scoreAlone(r.Set, j.Judge, opinions[i]))
	}
	if len(line) == 2 {
		scores = append(scores, scoreInLine(r.Set, line[0].Judge, line[1].Judge, opinions[0], opinions[1]))
	}
	return scores, nil
}

func (r Run) opinions(ctx context.Context, j judge.Judge) ([]judge.Opinion, error) {
	opinions, failures := make([]judge.Opinion, len(r.Set)), 0
	for i, sample := range r.Set {
		question := j.Pose(sample.Dossier(r.Budget))
		opinion, cached := r.Cache.Get(question.Key)
		if !cached {
			opinion = j.Ask(ctx, question)
			if err := r.Cache.Put(question.Key, opinion); err != nil {
				return nil, err
			}
		}
		if failures++; !opinion.Fault.Failure() {
			failures = 0
		}
		if failures == maxFailures {
			return nil, fmt.Errorf("the %s judge failed %d times in a row (%s): %s; `stile judge test` says more", j.Name, failures, opinion.Fault, opinion.Reason)
		}
		opinions[i] = opinion
		r.Progress(j, i+1)
	}
	return opinions, nil
}
