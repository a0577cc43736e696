package boundary

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settleTime lets a burst of writes cost one reading of the file.
const settleTime = 50 * time.Millisecond

// A watcher keeps an index up to date. A nil watcher does nothing.
type watcher struct {
	index  *Index
	events *fsnotify.Watcher

	mu      sync.Mutex
	folders map[string]bool     // private folders, all of whose files count
	files   map[string][]follow // by real path: files given by themselves, and the targets of links
	dirty   map[follow]bool
	closed  bool

	catchingUp sync.Mutex
	problems   map[string]error // by path: why the index is incomplete
}

// A follow is a path as the index knows it.
type follow struct {
	path string
	as   role
}

func newWatcher(x *Index) (*watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	return &watcher{
		index: x, events: events,
		folders: make(map[string]bool), files: make(map[string][]follow), dirty: make(map[follow]bool), problems: make(map[string]error),
	}, nil
}

// realPath names a folder in one way, since the system has one watch for it
// however it was reached.
func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (w *watcher) followFolder(path string) error {
	if w == nil {
		return nil
	}
	folder, err := realPath(path)
	if err != nil {
		return err
	}
	w.mu.Lock()
	w.folders[folder] = true
	w.mu.Unlock()
	if err := w.events.Add(folder); err != nil {
		return &fs.PathError{Op: "watch", Path: path, Err: err}
	}
	if !slices.Contains(w.index.config.Private, path) {
		return nil
	}
	return w.followName(folder, follow{path, byItself}) // it may be removed and made again
}

func (w *watcher) followFile(path string, as role) error {
	if w == nil || as == publicText {
		return nil
	}
	if info, _ := os.Lstat(path); as == inFolder && (info == nil || info.Mode().IsRegular()) {
		return nil // its folder's watch covers it
	}
	target, err := realPath(path)
	if err != nil {
		return nil //nolint:nilerr // a pipe has no path to watch, and reading reports any other fault
	}
	return w.followName(target, follow{path, as})
}

// followName watches the folder around a name, since editors save by replacing the file.
func (w *watcher) followName(target string, f follow) error {
	w.mu.Lock()
	if !slices.Contains(w.files[target], f) {
		w.files[target] = append(w.files[target], f)
	}
	w.mu.Unlock()
	if err := w.events.Add(filepath.Dir(target)); err != nil {
		return &fs.PathError{Op: "watch", Path: filepath.Dir(target), Err: err}
	}
	return nil
}

func (w *watcher) start() {
	if w != nil {
		go w.run()
	}
}

func (w *watcher) run() {
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			w.note(event.Name)
		case err, open := <-w.events.Errors:
			if !open {
				return
			}
			w.index.config.Log.Warn("changes may have been missed, so everything is read again", "error", err)
			w.noteEverything()
		}
	}
}

func (w *watcher) note(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.folders[filepath.Dir(name)] {
		w.mark(follow{name, inFolder})
	}
	for _, f := range w.files[name] {
		w.mark(f)
	}
}

func (w *watcher) noteEverything() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range w.index.config.Private {
		w.mark(follow{path, byItself})
	}
	for _, path := range w.index.config.PrivateValues {
		w.mark(follow{path, valueList})
	}
}

func (w *watcher) mark(f follow) {
	if len(w.dirty) == 0 {
		time.AfterFunc(settleTime, func() { _ = w.catchUp() })
	}
	w.dirty[f] = true
}

// catchUp indexes every change that has been noticed, and reports whether any
// private file is still missing from the index.
func (w *watcher) catchUp() error {
	if w == nil {
		return nil
	}
	w.catchingUp.Lock()
	defer w.catchingUp.Unlock()
	w.mu.Lock()
	changed, closed := slices.Collect(maps.Keys(w.dirty)), w.closed
	clear(w.dirty)
	w.mu.Unlock()
	if closed {
		return errors.New("the index is closed")
	}
	for path := range w.problems {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			delete(w.problems, path)
		}
	}
	for _, f := range changed {
		_ = w.index.walk(f.path, f.as, make(map[string]bool), func(path string, err error) error {
			if err == nil || errors.Is(err, fs.ErrNotExist) {
				delete(w.problems, path)
				return nil
			}
			w.problems[path] = err
			w.index.config.Log.Error("a private file is not indexed, so every request is refused", "error", err)
			return nil
		})
	}
	for _, err := range w.problems {
		return err
	}
	return nil
}

func (w *watcher) close() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	return w.events.Close()
}
