package forecast

import "golang.org/x/sync/errgroup"

// InParallel calls f for every item, and returns the outcomes in the same order.
func InParallel[T, R any](items []T, f func(T) (R, error)) ([]R, []error) {
	results, errs := make([]R, len(items)), make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(32)
	for i, item := range items {
		group.Go(func() error {
			results[i], errs[i] = f(item)
			return nil
		})
	}
	_ = group.Wait() // errs has the errors
	return results, errs
}
