// Package tui shows a switchboard's surfaces in a terminal. It only reads.
//
// Start with [Run], or with [Draw] for one picture.
package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/sovereignty-go/protocol/dispatch/report/surface"
	"github.com/sovereignty-go/protocol/internal/printable"
)

const refreshEvery = 3 * time.Second

var (
	names = surface.Names()
	tabs  = []string{"Home", "Agents", "Agent", "Audit", "Log", "Metrics", "Storage", "Release"}
)

// Run takes over the terminal, starting at one surface, until the person quits.
func Run(ctx context.Context, from surface.Source, first surface.Name) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	_, err := tea.NewProgram(&model{ctx: ctx, from: from, tab: max(0, slices.Index(names, first)), page: viewport.New()}, tea.WithContext(ctx)).Run()
	return err
}

type model struct {
	ctx  context.Context
	from surface.Source
	tab  int
	page viewport.Model

	asked int // counts the loads, so that an answer that comes late is dropped
	shown loaded
}

// The messages.
type (
	loaded struct {
		asked int
		agent string
		spec  *surface.Spec
		err   error
		at    time.Time
	}
	due int // the load whose result has grown old
)

func (m *model) Init() tea.Cmd { return m.load(0) }

// load reads the current surface, after moving this many places among the agents.
func (m *model) load(places int) tea.Cmd {
	m.asked++
	ctx, from, name, result := m.ctx, m.from, names[m.tab], loaded{asked: m.asked}
	return func() tea.Msg {
		if name == surface.AgentDetail && (places != 0 || from.Agent == "") {
			from.Agent, result.err = from.Neighbor(ctx, places)
		}
		if result.err == nil {
			result.spec, result.err = from.Render(ctx, name)
		}
		result.agent, result.at = from.Agent, time.Now()
		return result
	}
}

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.page.SetWidth(message.Width)
		m.page.SetHeight(max(1, message.Height-3))
		m.draw()
	case loaded:
		if message.asked == m.asked {
			m.shown, m.from.Agent = message, message.agent
			m.draw()
			return m, tea.Tick(refreshEvery, func(time.Time) tea.Msg { return due(message.asked) })
		}
	case due:
		if int(message) == m.asked {
			return m, m.load(0)
		}
	case tea.KeyPressMsg:
		return m, m.press(message)
	}
	return m, nil
}

func (m *model) press(key tea.KeyPressMsg) (cmd tea.Cmd) {
	switch name := key.String(); name {
	case "q", "esc", "ctrl+c":
		return tea.Quit
	case "tab", "right", "l":
		return m.turn(m.tab + 1)
	case "shift+tab", "left", "h":
		return m.turn(m.tab + len(names) - 1)
	case "1", "2", "3", "4", "5", "6", "7", "8":
		return m.turn(int(name[0] - '1'))
	case "s":
		statuses := append(surface.Statuses(), "")
		m.from.Status, m.from.Agent = statuses[(slices.Index(statuses, m.from.Status)+1)%len(statuses)], ""
		return m.turn(m.tab)
	case "n":
		return m.load(1)
	case "p":
		return m.load(-1)
	case "r":
		return m.load(0)
	case "home", "g":
		m.page.GotoTop()
	case "end", "G":
		m.page.GotoBottom()
	default:
		m.page, cmd = m.page.Update(key)
	}
	return cmd
}

func (m *model) turn(tab int) tea.Cmd {
	m.tab, m.shown = tab%len(names), loaded{}
	m.draw()
	m.page.GotoTop()
	return m.load(0)
}

func (m *model) draw() {
	switch {
	case m.shown.err != nil:
		m.page.SetContent(tones[surface.Danger].Width(m.page.Width()).Render(printable.String(m.shown.err.Error())))
	case m.shown.spec == nil:
		m.page.SetContent(faint.Render("Reading…"))
	default:
		m.page.SetContentLines(Draw(m.shown.spec, m.page.Width()))
	}
}

func (m *model) View() tea.View {
	var bar, state string
	for i, tab := range tabs {
		if i == m.tab {
			bar += strong.Reverse(true).Render(fmt.Sprintf("[%d %s]", i+1, tab))
		} else {
			bar += fmt.Sprintf(" %d %s ", i+1, tab)
		}
	}
	width, keys := m.page.Width(), "q quit  ←→ surface  ↑↓ scroll  s status"
	if ansi.StringWidth(bar) > width {
		bar = strong.Reverse(true).Render(fmt.Sprintf("[%d %s]", m.tab+1, tabs[m.tab]))
	}
	if names[m.tab] == surface.AgentDetail {
		keys += "  n/p agent"
	}
	if !m.page.AtBottom() {
		state = "more ↓  "
	}
	if !m.shown.at.IsZero() {
		state += "read " + m.shown.at.UTC().Format("15:04:05Z")
	}
	foot := keys + strings.Repeat(" ", max(2, width-ansi.StringWidth(keys+state))) + state
	view := tea.NewView(bar + "\n\n" + m.page.View() + "\n" + faint.Render(cut(foot, width)))
	view.AltScreen = true
	return view
}
