//go:build unix

package hermes_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/sovereignty/hermes"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

// maze makes two allowed folders among files and links. read returns the text that a path gives the model.
func maze(t *testing.T) (top string, read func(path string) (string, error)) {
	top = t.TempDir()
	t.Setenv("HOME", top)
	for name, text := range map[string]string{
		"in/a": "inside", "in/sub/b": "inside", "in/both": "inside", "second/both": "inside", "second/c": "inside",
		"a": "outside", "out/a": "outside", "in-not/a": "outside",
	} {
		write(t, filepath.Join(top, name), text)
	}
	for link, target := range map[string]string{
		"alias": "in", "in/near": "sub/b", "in/sub/back": "..", "in/loop": "loop", "in/dangling": "../absent",
		"in/far": "../out/a", "in/door": "../out", "in/up": "..", "in/absolute": top + "/out/a", "in/chain": "far",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(top, link)))
	}
	require.NoError(t, syscall.Mkfifo(top+"/in/pipe", 0o600))
	var got string
	adapter := open(t, hermes.Config{Folders: []string{"~/alias", top + "/second", top + "/in/sub"}, Lane: lane.Config{
		Model: lane.ModelFunc(func(_ context.Context, task lane.Task) (lane.Answer, error) {
			got = string(task.Inputs[0].Text)
			return lane.Answer{Output: []byte("1")}, nil
		}),
	}})
	return top, func(path string) (string, error) {
		got = ""
		_, err := adapter.Route(t.Context(), hermes.Call{Path: path})
		return got, err
	}
}

func TestFolders(t *testing.T) {
	top, read := maze(t)
	for _, path := range []string{"a", "./a", "c", "sub/../a", "near", "sub/back/a", "~/in/a", top + "/alias/a", top + "/in/sub/b", top + "/second/both"} {
		text, err := read(path)
		require.NoError(t, err, path)
		assert.Equal(t, "inside", text, path)
	}
	for _, path := range []string{
		"../a", "../absent", "sub/../../a", "far", "chain", "absolute", "door/a", "up/a", "up/in/a", "sub/back/../a", "loop", "dangling", "a\x00",
		"~/a", top + "/a", top + "/absent", top + "/in/../a", top + "/in/far", top + "/in-not/a",
	} {
		text, err := read(path)
		assert.Equal(t, hermes.ErrNotAllowed, err, path)
		assert.Empty(t, text, path)
	}
	for path, says := range map[string]string{"pipe": "regular file", "sub": "regular file", ".": "regular file", "both": "more than one"} {
		_, err := read(path)
		assert.ErrorContains(t, err, says, path)
	}
}

func TestNoPathLeadsOut(t *testing.T) {
	top, read := maze(t)
	random, reached := rand.New(rand.NewPCG(6, 1)), 0
	steps := strings.Fields(".. .. . in alias out sub back door up in-not")
	for range 3000 {
		path := []string{"", "~/", top + "/", top + "/in/"}[random.IntN(4)]
		for range random.IntN(5) {
			path += steps[random.IntN(len(steps))] + "/"
		}
		path += []string{"a", "b", "far", "chain"}[random.IntN(4)]
		if text, err := read(path); err == nil {
			require.Equal(t, "inside", text, path)
			reached++
		}
	}
	assert.Greater(t, reached, 100)
}

func TestLinkSwappedDuringCalls(t *testing.T) {
	top, read := maze(t)
	ctx, stop := context.WithCancel(t.Context())
	var swapper sync.WaitGroup
	defer swapper.Wait()
	defer stop()
	swapper.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			assert.NoError(t, os.Symlink([]string{".", "../out"}[i%2], top+"/in/next"))
			assert.NoError(t, os.Rename(top+"/in/next", top+"/in/moving"))
		}
	})
	for reached := 0; reached < 200; {
		if text, err := read("moving/a"); err == nil {
			require.Equal(t, "inside", text)
			reached++
		}
	}
}
