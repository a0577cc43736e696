//go:build !unix

package sandbox

import "errors"

var errUnsupported = errors.New("agents cannot be spawned on this system: reach the agent over http, mcp or a2a, or use WSL")

// Start refuses: this system has no way to keep the package's promises.
func Start(Spec) (*Process, error) { return nil, errUnsupported }

func supported(bool) error { return errUnsupported }

func checkProgram(string) error { return errUnsupported }

func checkOwners(string) error { return errUnsupported }
