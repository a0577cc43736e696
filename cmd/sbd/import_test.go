package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// The rows are those that Positif 0.4.0 wrote, through spec/interop/positif/history.py.
func TestImport(t *testing.T) {
	database, err := filepath.Abs("../../dispatch/positif/testdata/positif.db")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{Files: []string{"testdata/import.txtar"}, Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "POSITIF="+database, "SBD_DB=data/sbd.db")
		return nil
	}})
}
