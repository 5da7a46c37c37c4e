package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A node holds a lease on each task that it is doing, and renews it every beat by
// moving the task's start forward. Any node takes back a task whose lease has run out.
//
// River alone would wait out the task's whole time limit, which is minutes. Leases also
// free a task that a living node has lost track of, because the database went away
// while it was fetched or while its end was recorded.
const (
	beat  = 2 * time.Second
	lease = 5 * beat
)

type leases struct {
	db       *sql.DB
	postgres bool

	mu   sync.Mutex
	held map[int64]time.Time // when each task's time is up
	// reachedSince is when this node's unbroken contact with the database began.
	reachedSince, reached time.Time
}

// hold renews a task's lease until it is released or, should the task be stuck, until its deadline.
func (l *leases) hold(id int64, deadline time.Time) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[id] = deadline
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.held[id].Equal(deadline) { // and not a later try's
			delete(l.held, id)
		}
	}
}

func (l *leases) ids(now time.Time) (ids []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, deadline := range l.held {
		if now.Before(deadline) {
			ids = append(ids, strconv.FormatInt(id, 10))
		}
	}
	return ids
}

// ago returns SQL for a moment by the database's clock, which is the same for every node.
func (l *leases) ago(d time.Duration) string {
	if l.postgres {
		return fmt.Sprintf("now() - interval '%.0f seconds'", d.Seconds())
	}
	return fmt.Sprintf("datetime('now', 'subsec', '-%.0f seconds')", d.Seconds())
}

// tend renews this node's leases, and returns how many tasks it took back from lapsed ones.
// Call it each beat in which the database answers. After an outage every lease has
// lapsed, so it first gives the other nodes time to renew theirs.
func (l *leases) tend(ctx context.Context, now time.Time) (int64, error) {
	if ids := l.ids(now); len(ids) > 0 {
		_, err := l.db.ExecContext(ctx, `UPDATE river_job SET attempted_at = `+l.ago(0)+
			` WHERE state = 'running' AND attempted_at < `+l.ago(beat/2)+` AND id IN (`+strings.Join(ids, ", ")+`)`)
		if err != nil {
			return 0, err
		}
	}
	if now.Sub(l.reached) > lease/2 {
		l.reachedSince = now
	}
	if l.reached = now; now.Sub(l.reachedSince) < lease/2 {
		return 0, nil
	}
	return l.takeBack(ctx, `attempted_at < `+l.ago(lease))
}

// takeBack queues running tasks again. Being cut short does not count as a try.
func (l *leases) takeBack(ctx context.Context, condition string) (int64, error) {
	result, err := l.db.ExecContext(ctx, `UPDATE river_job SET state = 'available', attempt = attempt - 1 WHERE state = 'running' AND attempt > 0 AND `+condition)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
