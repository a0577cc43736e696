//go:build !unix

package store

// copyOwner has nothing to do where a file inherits its folder's access rules.
func copyOwner(_, _ string) error { return nil }
